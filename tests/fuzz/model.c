/* An ONNX file: read, loaded, planned and, if that is small work, run. */
#include "nn/exec/plan.h"
#include "nn/exec/runner.h"
#include "nn/onnx/read.h"

enum { MAX_TENSORS = 8, FREE_DIMENSION = 9, MAX_INPUT_ELEMENTS = 1 << 14 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool make_inputs(const struct graph *graph, struct tensor *inputs)
{
    struct error e;
    for (size_t i = 0; i < graph->input_count; i++) {
        struct tensor *input = &inputs[i];
        *input = graph->values[graph->inputs[i]].tensor;
        input->shape.rank = MAX(input->shape.rank, 0);
        for (int axis = 0; axis < input->shape.rank; axis++)
            if (input->shape.dim[axis] < 0)
                input->shape.dim[axis] = FREE_DIMENSION;
        if (shape_check(&input->shape, &e) < 0 ||
            shape_elements(&input->shape) > MAX_INPUT_ELEMENTS || tensor_alloc(input, &e) < 0)
            return false;
    }
    return true;
}

static bool is_small_work(const struct network *network, const struct tensor *inputs)
{
    struct plan plan;
    struct error e;
    bool small = plan_make(&plan, network, inputs, &e) == 0 && plan.arena_bytes < MIB;
    plan_free(&plan);
    return small;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error e;
    struct tensor inputs[MAX_TENSORS] = {0}, outputs[MAX_TENSORS];
    struct graph *graph = onnx_read(data, size, &e);
    /* The default would let a small file take more than libFuzzer allows. */
    const struct network_options options = {.max_bytes = 16 * MIB};
    struct network *network = graph ? network_new(graph, &options, &e) : NULL;
    if (network && MAX(graph->input_count, graph->output_count) <= MAX_TENSORS &&
        make_inputs(graph, inputs) && is_small_work(network, inputs)) {
        struct runner *runner = runner_new();
        if (runner)
            runner_run(runner, network, inputs, outputs, &e);
        runner_free(runner);
    }
    for (size_t i = 0; i < MAX_TENSORS; i++)
        tensor_free(&inputs[i]);
    network_free(network);
    return 0;
}
