#include "model/model.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nn/mxnet/checkpoint.h"
#include "nn/onnx/read.h"
#include "sys/file.h"

#define LABEL_FILE_MAX_BYTES (16 * MIB)

enum { PROBE_COLUMNS = 64 };

static bool has_onnx(const char *folder)
{
    return file_exists(path_join(folder, MODEL_FILE).text);
}

bool model_folder_has_weights(const char *folder)
{
    return has_onnx(folder) || mxnet_folder_has_checkpoint(folder);
}

/* For one line, [T,C], [T,1,C] and [1,T,C] are all laid out alike. */
static int run_network(const struct network *network, struct runner *runner, float *line,
                       int columns, struct frames *out, struct error *e)
{
    struct tensor input = {DTYPE_FLOAT32, {4, {1, 1, MODEL_HEIGHT, columns}}, line}, output;
    if (runner_run(runner, network, &input, &output, e) < 0)
        return -1;
    const struct shape *shape = &output.shape;
    bool fits = shape->rank == 2 || (shape->rank == 3 && MIN(shape->dim[0], shape->dim[1]) == 1);
    if (output.type != DTYPE_FLOAT32 || !fits || shape_elements(shape) == 0)
        return fail(e, ERR_BAD_MODEL, "the output is %s %s; it must be float32 [frames, classes]",
                    dtype_name(output.type), shape_text(shape).text);
    *out = (struct frames){.count = (int)shape_span(shape, 0, shape->rank - 1),
                           .classes = (int)shape->dim[shape->rank - 1],
                           .probabilities = output.data};
    return 0;
}

int model_run(const struct model *model, struct runner *runner, float *line, int columns,
              struct frames *out, struct error *e)
{
    if (run_network(model->network, runner, line, columns, out, e) < 0)
        return fail_in(e, "model '%s' at %d columns", model->name, columns);
    if (out->classes != model->labels->classes)
        return fail(e, ERR_BAD_MODEL, "model '%s' gives %d classes at %d columns, not %d",
                    model->name, out->classes, columns, model->labels->classes);
    for (int t = 0; model->needs_softmax && t < out->count; t++)
        network_softmax(model->network, frames_at(out, t), out->classes);
    return 0;
}

static int check_signature(const struct graph *graph, struct error *e)
{
    if (graph->input_count != 1 || graph->output_count != 1)
        return fail(e, ERR_BAD_MODEL, "%zu inputs and %zu outputs; a recogniser has one of each",
                    graph->input_count, graph->output_count);
    const struct shape *shape = &graph->values[graph->inputs[0]].tensor.shape;
    const int64_t wanted[] = {1, 1, MODEL_HEIGHT, -1};
    bool fits = shape->rank == 4 || shape->rank < 0;
    for (int i = 0; fits && i < shape->rank; i++)
        fits = shape->dim[i] < 0 || shape->dim[i] == wanted[i];
    if (!fits)
        return fail(e, ERR_BAD_MODEL, "the input is %s; it must be [N,1,%d,W] with any width W",
                    shape_text(shape).text, MODEL_HEIGHT);
    return 0;
}

/* Tells probabilities from logits and log-probabilities, and refuses anything else. */
static int check_values(struct model *model, const struct frames *frames, struct error *e)
{
    bool in_unit_range = true, sums_to_one = true;
    for (int t = 0; t < frames->count; t++) {
        const float *row = frames_at(frames, t);
        double sum = 0;
        for (int i = 0; i < frames->classes; i++) {
            if (!(row[i] < INFINITY))
                return fail(e, ERR_BAD_MODEL,
                            "it gives %f for a test line; its weights are damaged", row[i]);
            in_unit_range &= row[i] >= 0 && row[i] <= 1.001F;
            sum += row[i];
        }
        sums_to_one &= fabs(sum - 1) < 0.01;
    }
    if (in_unit_range && !sums_to_one)
        return fail(e, ERR_BAD_MODEL,
                    "the probabilities of a frame do not add up to 1; the graph must end in a "
                    "Softmax over the last axis, or give logits");
    model->needs_softmax = !in_unit_range;
    return 0;
}

/* Runs test lines, to learn the narrowest line, the stride and the classes. */
static int probe(struct model *model, struct runner *runner, int *classes, struct error *e)
{
    float line[MODEL_HEIGHT * 2 * PROBE_COLUMNS];
    for (size_t i = 0; i < COUNT_OF(line); i++)
        line[i] = i % 11 < 3 ? 0 : 1;

    struct frames narrow, wide;
    model->min_columns = 1;
    while (run_network(model->network, runner, line, model->min_columns, &narrow, e) < 0)
        if (e->cause == ERR_NO_MEMORY || ++model->min_columns > PROBE_COLUMNS)
            return -1;
    int columns = model->min_columns + PROBE_COLUMNS;
    if (run_network(model->network, runner, line, columns, &wide, e) < 0)
        return fail_in(e, "at %d columns", columns);
    if (wide.classes != narrow.classes || wide.count <= narrow.count)
        return fail(e, ERR_BAD_MODEL,
                    "the output must be [frames, classes], with more frames for a wider line");
    model->stride = MAX(1, (int)lround((double)PROBE_COLUMNS / (wide.count - narrow.count)));
    *classes = wide.classes;
    return check_values(model, &wide, e);
}

static int check_network(struct model *model, int *classes, struct error *e)
{
    if (check_signature(network_graph(model->network), e) < 0)
        return -1;
    struct runner *runner = runner_new();
    if (!runner)
        return fail_no_memory(e);
    int status = probe(model, runner, classes, e);
    runner_free(runner);
    return status;
}

static int load_network(struct model *model, const struct network_options *options, int *classes,
                        struct error *e)
{
    struct path path = path_join(model->folder, MODEL_FILE);
    bool is_onnx = has_onnx(model->folder) || !mxnet_folder_has_checkpoint(model->folder);
    struct graph *graph =
        is_onnx ? onnx_read_file(path.text, e) : mxnet_read_folder(model->folder, -1, e);
    if (!graph)
        return -1;
    const char *origin = graph_metadata(graph, "cnocrd.origin");
    model->origin = origin && strcmp(origin, "bundled") == 0 ? "bundled" : "external";
    model->network = model->own_network = network_new(graph, options, e);
    if (!model->network || check_network(model, classes, e) < 0)
        return fail_in(e, "%s", is_onnx ? path.text : model->folder);
    return 0;
}

static int load_labels(struct model *model, int classes, struct error *e)
{
    struct path path = path_join(model->folder, MODEL_LABEL_FILE);
    struct buffer file;
    if (file_read(path.text, LABEL_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = labels_parse(&model->own_labels, file.data, file.size, classes, e);
    buffer_free(&file);
    model->labels = &model->own_labels;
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

static struct model *model_new(struct error *e)
{
    struct model *model = calloc(1, sizeof *model);
    if (model)
        atomic_init(&model->references, 1);
    else
        (void)fail_no_memory(e);
    return model;
}

struct model *model_load(const char *folder, const struct network_options *options, struct error *e)
{
    struct model *model = model_new(e);
    int classes = 0;
    if (model && set_names(model, folder, e) == 0 &&
        load_network(model, options, &classes, e) == 0 && load_labels(model, classes, e) == 0)
        return model;
    model_release(model);
    return NULL;
}

struct model *model_alias(struct model *model, const char *name, struct error *e)
{
    struct model *alias = model_new(e);
    if (!alias)
        return NULL;
    alias->alias_of = model_retain(model);
    alias->name = pool_strdup(&alias->pool, name);
    alias->folder = model->folder;
    alias->origin = model->origin;
    alias->labels = model->labels;
    alias->network = model->network;
    alias->min_columns = model->min_columns;
    alias->stride = model->stride;
    alias->needs_softmax = model->needs_softmax;
    if (alias->name)
        return alias;
    model_release(alias);
    (void)fail_no_memory(e);
    return NULL;
}

struct model *model_retain(struct model *model)
{
    atomic_fetch_add(&model->references, 1);
    return model;
}

void model_release(struct model *model)
{
    if (!model || atomic_fetch_sub(&model->references, 1) > 1)
        return;
    model_release(model->alias_of);
    if (model->own_network)
        network_free(model->own_network);
    labels_free(&model->own_labels);
    pool_free(&model->pool);
    free(model);
}
