#include "model/probe.h"

#include <math.h>
#include <stdlib.h>

#include "model/frames.h"

enum { PROBE_COLUMNS = 64, PROBE_ROWS = 32 };

static int check_signature(const struct graph *graph, const struct model_spec *spec,
                           struct error *e)
{
    if (MIN(graph->input_count, graph->output_count) == 0 ||
        MAX(graph->input_count, graph->output_count) > FRAMES_MAX_TENSORS)
        return fail(e, ERR_BAD_MODEL,
                    "%zu inputs and %zu outputs; a recogniser has one of each, or a length as well",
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
static int check_values(struct line_facts *facts, const struct frames *frames, struct error *e)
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
    facts->needs_softmax = !in_unit_range;
    return 0;
}

/* Runs test lines, to learn the narrowest line, the stride and the classes. */
static int run_lines(const struct network *network, const struct model_spec *spec,
                     struct runner *runner, float *line, struct line_facts *facts, struct error *e)
{
    struct frames narrow, wide;
    facts->min_columns = 1;
    while (frames_raw(network, spec, runner, line, facts->min_columns, NULL, &narrow, e) < 0)
        if (e->cause == ERR_NO_MEMORY || ++facts->min_columns > PROBE_COLUMNS)
            return -1;
    int columns = facts->min_columns + PROBE_COLUMNS;
    if (frames_raw(network, spec, runner, line, columns, NULL, &wide, e) < 0)
        return fail_in(e, "at %d columns", columns);
    if (wide.classes != narrow.classes || wide.count <= narrow.count)
        return fail(e, ERR_BAD_MODEL,
                    "the output must be [frames, classes], with more frames for a wider line");
    facts->stride = MAX(1, (int)lround((double)PROBE_COLUMNS / (wide.count - narrow.count)));
    facts->classes = wide.classes;
    return check_values(facts, &wide, e);
}

static float *stripes(size_t size)
{
    float *values = malloc(size * sizeof *values);
    for (size_t i = 0; values && i < size; i++)
        values[i] = i % 11 < 3 ? 0 : 1;
    return values;
}

bool probe_has_facts(const struct shared_network *shared, const struct model_spec *spec)
{
    return shared->facts.height == spec->height &&
           shared->facts.channels == spec_channel_count(spec);
}

int probe_recogniser(const struct network *network, const struct model_spec *spec,
                     struct line_facts *out, struct error *e)
{
    struct line_facts facts = {.height = spec->height, .channels = spec_channel_count(spec)};
    if (check_signature(network_graph(network), spec, e) < 0)
        return -1;
    float *line = stripes((size_t)facts.channels * facts.height * 2 * PROBE_COLUMNS);
    struct runner *runner = runner_new();
    int status =
        runner && line ? run_lines(network, spec, runner, line, &facts, e) : fail_no_memory(e);
    if (status == 0)
        *out = facts;
    runner_free(runner);
    free(line);
    return status;
}

static int check_maps(const struct tensor *maps, const struct model_spec *spec, struct error *e)
{
    const bool has_bands = spec->output == OUTPUT_BANDS;
    const int step = has_bands ? 2 : 1;
    /* A third channel is for text that runs downwards. */
    const int band_channels = maps->shape.dim[1] == 3 ? 3 : 2;
    const struct shape wanted = {
        4, {1, has_bands ? band_channels : 1, PROBE_ROWS / step, PROBE_COLUMNS / step}};
    if (maps->type != DTYPE_FLOAT32 || !shape_equal(&maps->shape, &wanted))
        return fail(e, ERR_BAD_MODEL,
                    "the output for %d rows and %d columns is %s %s; a detector whose 'output' is "
                    "%s gives float32 %s",
                    PROBE_ROWS, PROBE_COLUMNS, dtype_name(maps->type),
                    shape_text(&maps->shape).text, detector_output_names[spec->output],
                    shape_text(&wanted).text);
    const float *values = maps->data;
    for (size_t i = 0; i < shape_elements(&wanted); i++) {
        if (!isfinite(values[i]))
            return fail(e, ERR_BAD_MODEL, "it gives %f for a test picture; its weights are damaged",
                        values[i]);
        if (!has_bands && (values[i] < -0.001F || values[i] > 1.001F))
            return fail(e, ERR_BAD_MODEL,
                        "it gives %g, which is no probability; the graph must end in a Sigmoid",
                        values[i]);
    }
    return 0;
}

int probe_detector(const struct network *network, const struct model_spec *spec, struct error *e)
{
    const struct graph *graph = network_graph(network);
    if (graph->input_count != 1 || graph->output_count != 1)
        return fail(e, ERR_BAD_MODEL, "%zu inputs and %zu outputs; a detector has one of each",
                    graph->input_count, graph->output_count);
    const struct shape shape = {4, {1, spec_channel_count(spec), PROBE_ROWS, PROBE_COLUMNS}};
    struct tensor picture = {DTYPE_FLOAT32, shape, stripes(shape_elements(&shape))}, maps;
    struct runner *runner = runner_new();
    int status = runner && picture.data ? runner_run(runner, network, &picture, &maps, e)
                                        : fail_no_memory(e);
    if (status == 0)
        status = check_maps(&maps, spec, e);
    runner_free(runner);
    free(picture.data);
    return status;
}

int probe_output_rank(struct shared_network *shared)
{
    struct error ignored;
    const struct network *network = shared_form(shared, FORM_TRIAL, &ignored);
    if (!network)
        return -1;
    const struct shape shape = {4, {1, 3, PROBE_ROWS, PROBE_COLUMNS}};
    struct tensor picture = {DTYPE_FLOAT32, shape, stripes(shape_elements(&shape))}, output;
    struct runner *runner = runner_new();
    bool ran = runner && picture.data && network_graph(network)->output_count == 1 &&
               runner_run(runner, network, &picture, &output, &ignored) == 0;
    runner_free(runner);
    free(picture.data);
    return ran ? output.shape.rank : -1;
}
