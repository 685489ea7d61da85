#include "model/frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_COLUMNS = 64 };

/* For one line, [T,C], [T,1,C] and [1,T,C] are all laid out alike. */
static int run_network(const struct model *model, struct runner *runner, float *line, int columns,
                       struct frames *out, struct error *e)
{
    const struct shape line_shape = {
        4, {1, spec_channel_count(&model->spec), model->spec.height, columns}};
    struct tensor input = {DTYPE_FLOAT32, line_shape, line}, output;
    if (runner_run(runner, model->network, &input, &output, e) < 0)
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
    if (run_network(model, runner, line, columns, out, e) < 0)
        return fail_in(e, "model '%s' at %d columns", model->name, columns);
    if (out->classes != model->labels->classes)
        return fail(e, ERR_BAD_MODEL, "model '%s' gives %d classes at %d columns, not %d",
                    model->name, out->classes, columns, model->labels->classes);
    for (int t = 0; model->needs_softmax && t < out->count; t++)
        network_softmax(model->network, frames_at(out, t), out->classes);
    for (int t = 0; model->spec.blank == BLANK_LAST && t < out->count; t++) {
        float *frame = frames_at(out, t), blank = frame[out->classes - 1];
        memmove(frame + 1, frame, (out->classes - 1) * sizeof *frame);
        frame[BLANK] = blank;
    }
    return 0;
}

static int check_signature(const struct graph *graph, const struct model_spec *spec,
                           struct error *e)
{
    if (graph->input_count != 1 || graph->output_count != 1)
        return fail(e, ERR_BAD_MODEL, "%zu inputs and %zu outputs; a recogniser has one of each",
                    graph->input_count, graph->output_count);
    const struct shape *shape = &graph->values[graph->inputs[0]].tensor.shape;
    const int64_t wanted[] = {1, spec_channel_count(spec), spec->height, -1};
    bool fits = shape->rank == 4 || shape->rank < 0;
    for (int i = 0; fits && i < shape->rank; i++)
        fits = shape->dim[i] < 0 || shape->dim[i] == wanted[i];
    if (!fits)
        return fail(e, ERR_BAD_MODEL,
                    "the input is %s; it must be [N,%d,%d,W] with any width W, unless " SPEC_FILE
                    " gives another height or channels",
                    shape_text(shape).text, spec_channel_count(spec), spec->height);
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
static int probe(struct model *model, struct runner *runner, float *line, int *classes,
                 struct error *e)
{
    struct frames narrow, wide;
    model->min_columns = 1;
    while (run_network(model, runner, line, model->min_columns, &narrow, e) < 0)
        if (e->cause == ERR_NO_MEMORY || ++model->min_columns > PROBE_COLUMNS)
            return -1;
    int columns = model->min_columns + PROBE_COLUMNS;
    if (run_network(model, runner, line, columns, &wide, e) < 0)
        return fail_in(e, "at %d columns", columns);
    if (wide.classes != narrow.classes || wide.count <= narrow.count)
        return fail(e, ERR_BAD_MODEL,
                    "the output must be [frames, classes], with more frames for a wider line");
    model->stride = MAX(1, (int)lround((double)PROBE_COLUMNS / (wide.count - narrow.count)));
    *classes = wide.classes;
    return check_values(model, &wide, e);
}

int frames_probe(struct model *model, int *classes, struct error *e)
{
    if (check_signature(network_graph(model->network), &model->spec, e) < 0)
        return -1;
    size_t size = (size_t)spec_channel_count(&model->spec) * model->spec.height * 2 * PROBE_COLUMNS;
    float *line = malloc(size * sizeof *line);
    for (size_t i = 0; line && i < size; i++)
        line[i] = i % 11 < 3 ? 0 : 1;
    struct runner *runner = runner_new();
    int status = runner && line ? probe(model, runner, line, classes, e) : fail_no_memory(e);
    runner_free(runner);
    free(line);
    return status;
}
