#include "model/loader.h"

#include <string.h>

#include "model/probe.h"
#include "nn/mxnet/checkpoint.h"
#include "sys/file.h"

#define LABEL_FILE_MAX_BYTES (16 * MIB)
#define SPEC_FILE_MAX_BYTES (64 * KIB)

static bool holds(const char *folder, const char *name)
{
    return file_exists(path_join(folder, name).text);
}

/* Changes what the folder's model.json names, if it has one. */
static int read_spec(const char *folder, struct model_spec *spec, struct pool *pool,
                     struct error *e)
{
    struct path path = path_join(folder, SPEC_FILE);
    struct buffer file;
    if (!file_exists(path.text))
        return 0;
    if (file_read(path.text, SPEC_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = spec_parse(spec, file.data, file.size, pool, e);
    buffer_free(&file);
    return status < 0 ? fail_in(e, "%s", path.text) : 0;
}

/* Other programs have files called model.json too; a faulty one counts if labels lie beside it. */
static bool names_network(const char *folder)
{
    struct model_spec spec = spec_default(MARGINS_ROOMY);
    struct pool pool = {0};
    struct error ignored;
    bool is_faulty = read_spec(folder, &spec, &pool, &ignored) < 0;
    bool names_one = spec.network || (is_faulty && holds(folder, MODEL_LABEL_FILE));
    pool_free(&pool);
    return names_one;
}

bool model_folder_has_weights(const char *folder)
{
    return holds(folder, MODEL_FILE) || mxnet_folder_has_checkpoint(folder) ||
           names_network(folder);
}

static int expect_file(const struct model *model, const char *name, struct error *e)
{
    if (!name || holds(model->folder, name))
        return 0;
    return fail(e, ERR_BAD_MODEL, "%s/" SPEC_FILE " names %s, which is missing%s", model->folder,
                name,
                strchr(name, '/') ? "; a model that shares its network must be copied together "
                                    "with that network's folder"
                                  : "");
}

/* `source` becomes the file or folder that it came from. */
static int load_network(struct model *model, struct network_store *store, struct path *source,
                        struct error *e)
{
    const char *folder = model->folder, *named = model->spec.network;
    if (expect_file(model, named, e) < 0 || expect_file(model, model->spec.classes, e) < 0)
        return -1;
    bool is_checkpoint =
        !named && !holds(folder, MODEL_FILE) && mxnet_folder_has_checkpoint(folder);
    *source = path_join(folder, named ? named : MODEL_FILE);
    if (is_checkpoint)
        source->text[MIN(strlen(folder), PATH_MAX)] = '\0';
    const size_t stored = store->networks.size;
    model->shared = store_open(store, source->text, is_checkpoint, e);
    if (!model->shared)
        return -1;
    model->network = model->shared->network;
    model->borrows_network = store->networks.size == stored;
    return 0;
}

/* The defaults depend on the network, which model.json names: so this is its second reading. */
static int settle_spec(struct model *model, struct error *e)
{
    /* Folders from before model.json say their margins only through their origin. */
    const char *origin = graph_metadata(network_graph(model->network), "cnocrd.origin");
    bool bundled = origin && strcmp(origin, "bundled") == 0;
    model->origin = bundled ? "bundled" : "external";
    model->spec = spec_default(bundled ? MARGINS_SNUG : MARGINS_ROOMY);
    return read_spec(model->folder, &model->spec, &model->pool, e);
}

/* `classes` is how many there must be, or 0 for any number. */
static int read_labels(const char *path, int classes, struct labels *out, struct error *e)
{
    struct buffer file;
    if (file_read(path, LABEL_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = labels_parse(out, file.data, file.size, classes, e);
    buffer_free(&file);
    if (status == 0 && classes && out->classes != classes)
        status = fail(e, ERR_BAD_MODEL,
                      "%d labels, but the network has %d classes, which takes %d labels and the "
                      "blank; use the label file that it was trained with",
                      out->classes - 1, classes, classes - 1);
    return status < 0 ? fail_in(e, "%s", path) : 0;
}

static int load_labels(struct model *model, int classes, struct error *e)
{
    const struct path path = path_join(model->folder, model->spec.labels);
    if (!model->spec.classes)
        return read_labels(path.text, classes, &model->own_labels, e);
    struct labels all = {0}, wanted = {0};
    int status = read_labels(path_join(model->folder, model->spec.classes).text, classes, &all, e);
    if (status == 0)
        status = read_labels(path.text, 0, &wanted, e);
    if (status == 0 && subset_make(&model->subset, &all, &wanted, &model->own_labels, e) < 0)
        status = fail_in(e, "%s", path.text);
    labels_free(&all);
    labels_free(&wanted);
    return status;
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

static int load(struct model *model, struct network_store *store, struct error *e)
{
    struct path source;
    model->labels = &model->own_labels;
    model->spec = spec_default(MARGINS_ROOMY);
    if (read_spec(model->folder, &model->spec, &model->pool, e) < 0 ||
        load_network(model, store, &source, e) < 0 || settle_spec(model, e) < 0)
        return -1;
    if (model->spec.kind == KIND_DETECTOR)
        return probe_detector(model->network, &model->spec, e) < 0 ? fail_in(e, "%s", source.text)
                                                                   : 0;
    if (probe_recogniser(model->shared, &model->spec, e) < 0)
        return fail_in(e, "%s", source.text);
    const struct line_facts *facts = &model->shared->facts;
    model->min_columns = facts->min_columns;
    model->stride = facts->stride;
    model->needs_softmax = facts->needs_softmax;
    return load_labels(model, facts->classes, e);
}

struct model *model_load_from(struct network_store *store, const char *folder, struct error *e)
{
    struct model *model = model_new(e);
    if (model && set_names(model, folder, e) == 0 && load(model, store, e) == 0)
        return model;
    model_release(model);
    return NULL;
}

struct model *model_load(const char *folder, const struct network_options *options, struct error *e)
{
    struct network_store store = {.options = options};
    struct model *model = model_load_from(&store, folder, e);
    store_free(&store);
    return model;
}
