#include "nn/export/sample.h"

#include <math.h>

#include "nn/exec/plan.h"
#include "nn/exec/runner.h"
#include "nn/ops/table.h"

void exported_free(struct exported *exported)
{
    for (size_t i = 0; i < COUNT_OF(exported->files); i++)
        buffer_free(&exported->files[i].content);
}

struct network *export_network(struct graph *graph, struct error *e)
{
    /* Winograd's weights are four times as large, and a small target is short of room first. The
     * portable kernels make the files the same on whichever machine writes them. */
    const struct network_options options = {
        .disabled_passes = PASS_WINOGRAD | PASS_STRIPS | PASS_FUSE_ACTIVATION | PASS_FUSE_RESIDUAL,
        .kernels = &kernels_portable,
        .precision = PRECISION_FLOAT};
    if (graph->input_count == 1 && graph->output_count == 1)
        return network_new(graph, &options, e);
    error_format(e, ERR_UNSUPPORTED_MODEL,
                 "an exported model has one input and one output, but the graph has %zu and %zu",
                 graph->input_count, graph->output_count);
    graph_free(graph);
    return NULL;
}

/* Short dark and light runs under noise, from 0 to 1, which wake more units than noise alone. */
static void invent_input(float *values, size_t count)
{
    uint32_t state = 1;
    float level = 0;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525U + 1013904223U;
        if (state >> 30 == 0)
            level = 0.75F - level;
        values[i] = level + (float)(state >> 8 & 0xFF) / 1024;
    }
}

/* Sums that cancel are only as exact as their largest terms. Probabilities do not cancel, and a
 * changed weight may show in none but the smallest of them. */
static float absolute_tolerance(const struct plan *plan, const struct tensor *output)
{
    size_t last = plan->task_count;
    while (last > 0 && plan->tasks[last - 1].task.op == &op_copy)
        last--;
    if (last > 0 && op_is(plan->tasks[last - 1].task.op, "Softmax"))
        return 1e-30F;
    float largest = 0;
    for (size_t i = 0; i < shape_elements(&output->shape); i++) {
        float size = fabsf(((const float *)output->data)[i]);
        largest = isfinite(size) ? MAX(largest, size) : largest;
    }
    return 1e-5F * largest;
}

static int record(struct sample *sample, struct runner *runner, const struct network *network,
                  struct error *e)
{
    struct tensor output;
    if (runner_run(runner, network, &sample->input, &output, e) < 0)
        return -1;
    if (output.type != DTYPE_FLOAT32 || shape_elements(&output.shape) == 0)
        return fail(e, ERR_UNSUPPORTED_MODEL, "the output is empty, or not float32");
    sample->output = (struct tensor){output.type, output.shape, NULL};
    if (tensor_alloc(&sample->output, e) < 0)
        return -1;
    memcpy(sample->output.data, output.data, tensor_bytes(&output));
    sample->absolute = absolute_tolerance(runner_plan(runner), &output);
    return 0;
}

int sample_make(struct sample *sample, const struct network *network, const struct shape *shape,
                struct error *e)
{
    *sample = (struct sample){{DTYPE_FLOAT32, *shape, NULL}, .relative = 1e-3F};
    if (tensor_alloc(&sample->input, e) < 0)
        return -1;
    invent_input(sample->input.data, shape_elements(shape));
    struct runner *runner = runner_new();
    int status = runner ? record(sample, runner, network, e) : fail_no_memory(e);
    runner_free(runner);
    return status;
}

void sample_free(struct sample *sample)
{
    tensor_free(&sample->input);
    tensor_free(&sample->output);
}
