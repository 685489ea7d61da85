#include "model/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/frames.h"
#include "nn/mxnet/checkpoint.h"
#include "nn/onnx/read.h"
#include "sys/file.h"

#define LABEL_FILE_MAX_BYTES (16 * MIB)
#define SPEC_FILE_MAX_BYTES (64 * KIB)

static bool has_onnx(const char *folder)
{
    return file_exists(path_join(folder, MODEL_FILE).text);
}

bool model_folder_has_weights(const char *folder)
{
    return has_onnx(folder) || mxnet_folder_has_checkpoint(folder);
}

static struct graph *read_graph(const char *folder, struct path *source, struct error *e)
{
    *source = path_join(folder, MODEL_FILE);
    if (has_onnx(folder) || !mxnet_folder_has_checkpoint(folder))
        return onnx_read_file(source->text, e);
    snprintf(source->text, sizeof source->text, "%s", folder);
    return mxnet_read_folder(folder, -1, e);
}

/* `source` becomes the file or folder that it came from. */
static int load_network(struct model *model, const struct network_options *options,
                        struct path *source, struct error *e)
{
    model->shared = calloc(1, sizeof *model->shared);
    if (!model->shared)
        return fail_no_memory(e);
    atomic_init(&model->shared->references, 1);
    struct graph *graph = read_graph(model->folder, source, e);
    if (!graph)
        return -1;
    model->network = model->shared->network = network_new(graph, options, e);
    return model->network ? 0 : fail_in(e, "%s", source->text);
}

static int load_spec(struct model *model, struct error *e)
{
    /* Folders from before model.json say their margins only through their origin. */
    const char *origin = graph_metadata(network_graph(model->network), "cnocrd.origin");
    bool bundled = origin && strcmp(origin, "bundled") == 0;
    model->origin = bundled ? "bundled" : "external";
    model->spec = spec_default(bundled ? MARGINS_SNUG : MARGINS_ROOMY);

    struct path path = path_join(model->folder, SPEC_FILE);
    struct buffer file;
    if (!file_exists(path.text))
        return 0;
    if (file_read(path.text, SPEC_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = spec_parse(&model->spec, file.data, file.size, &model->pool, e);
    buffer_free(&file);
    return status < 0 ? fail_in(e, "%s", path.text) : 0;
}

static int load_labels(struct model *model, int classes, struct error *e)
{
    struct path path = path_join(model->folder, model->spec.labels);
    struct buffer file;
    if (file_read(path.text, LABEL_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = labels_parse(&model->own_labels, file.data, file.size, classes, e);
    buffer_free(&file);
    if (status == 0 && model->labels->classes != classes)
        status = fail(e, ERR_BAD_MODEL,
                      "%d labels, but the network has %d classes, which takes %d labels and the "
                      "blank; use the label file that it was trained with",
                      model->labels->classes - 1, classes, classes - 1);
    return status < 0 ? fail_in(e, "%s", path.text) : 0;
}

static int set_names(struct model *model, const char *folder, struct error *e)
{
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    model->folder = pool_strndup(&model->pool, folder, length);
    if (!model->folder)
        return fail_no_memory(e);
    const char *slash = strrchr(model->folder, '/');
    model->name = slash ? slash + 1 : model->folder;
    char real[PATH_MAX];
    if (model->name[strspn(model->name, ".")] == '\0' &&
        file_resolve(folder, real)) /* "." or ".." */
        model->name = pool_strdup(&model->pool, strrchr(real, '/') + 1);
    return model->name ? 0 : fail_no_memory(e);
}

static int load(struct model *model, const struct network_options *options, struct error *e)
{
    struct path source;
    int classes = 0;
    model->labels = &model->own_labels;
    if (load_network(model, options, &source, e) < 0 || load_spec(model, e) < 0)
        return -1;
    if (model->spec.kind != KIND_RECOGNISER)
        return 0;
    if (frames_probe(model, &classes, e) < 0)
        return fail_in(e, "%s", source.text);
    return load_labels(model, classes, e);
}

struct model *model_load(const char *folder, const struct network_options *options, struct error *e)
{
    struct model *model = model_new(e);
    if (model && set_names(model, folder, e) == 0 && load(model, options, e) == 0)
        return model;
    model_release(model);
    return NULL;
}
