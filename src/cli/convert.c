#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "cli/args.h"
#include "nn/exec/runner.h"
#include "nn/mxnet/checkpoint.h"
#include "nn/onnx/read.h"
#include "nn/onnx/write.h"
#include "sys/file.h"

extern const struct command command_convert;

enum { TRIAL_WIDTH = 280 }; /* what CnOCR's models were trained on */

struct convert_flags {
    int epoch;
    const char *output;
    struct network_options network;
};

static const struct option_spec convert_flags[] = {
    {OPTION_FIELD(struct convert_flags, epoch), &option_int, .max = 999999999, .value_name = "N",
     .help = "Read PREFIX-N.params, not the one with the highest number."},
    {OPTION_FIELD(struct convert_flags, output), &option_path, .flag = 'o', .value_name = "FILE",
     .help = "Write this file, not DIR/model.onnx."},
    {0},
};

static size_t count_operator(const struct graph *graph, const char *op, size_t end)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += strcmp(graph->nodes[i].op, op) == 0;
    return count;
}

static void print_summary(const struct graph *graph)
{
    const struct value *in = &graph->values[graph->inputs[0]];
    const struct value *out = &graph->values[graph->outputs[0]];
    size_t weights = 0;
    for (size_t i = 0; i < graph->value_count; i++)
        if (graph->values[i].tensor.data && graph->values[i].tensor.type == DTYPE_FLOAT32)
            weights += shape_elements(&graph->values[i].tensor.shape);
    printf("checkpoint  %s\n", printable(graph_metadata(graph, "checkpoint")).text);
    printf("input       %s %s\n", printable(in->name).text, shape_text(&in->tensor.shape).text);
    printf("output      %s %s\n", printable(out->name).text, shape_text(&out->tensor.shape).text);
    printf("weights     %zu\n", weights);
    printf("nodes       %zu:", graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++) {
        const char *op = graph->nodes[i].op;
        if (count_operator(graph, op, i) == 0)
            printf("%s %zu %s", i ? "," : "", count_operator(graph, op, graph->node_count), op);
    }
    putchar('\n');
}

static int check_output(const struct tensor *input, const struct tensor *output, struct error *e)
{
    const float *probabilities = output->data;
    for (size_t i = 0, count = shape_elements(&output->shape); i < count; i++)
        if (!isfinite(probabilities[i]))
            return fail(e, ERR_BAD_MODEL, "the output is not finite; the weights are damaged");
    printf("trial run   %s gives %s\n", shape_text(&input->shape).text,
           shape_text(&output->shape).text);
    return 0;
}

static int run_once(const struct network *network, struct error *e)
{
    const struct graph *graph = network_graph(network);
    struct tensor input = graph->values[graph->inputs[0]].tensor, output;
    input.shape.dim[0] = 1;
    input.shape.dim[3] = TRIAL_WIDTH;
    if (tensor_alloc(&input, e) < 0)
        return -1;
    struct runner *runner = runner_new();
    int status = runner ? runner_run(runner, network, &input, &output, e) : fail_no_memory(e);
    if (status == 0)
        status = check_output(&input, &output, e);
    runner_free(runner);
    tensor_free(&input);
    return status;
}

/* It is the very bytes of the file that are tried, before they replace a model that may work. */
static int try_model(const struct buffer *onnx, const struct network_options *options,
                     struct error *e)
{
    struct graph *graph = onnx_read(onnx->data, onnx->size, e);
    struct network *network = graph ? network_new(graph, options, e) : NULL;
    int status = network ? run_once(network, e) : -1;
    network_free(network);
    return status < 0 ? fail_in(e, "the converted model does not run, and was not written") : 0;
}

static int convert(const char *folder, const struct convert_flags *flags, struct error *e)
{
    struct graph *graph = mxnet_read_folder(folder, flags->epoch, e);
    if (!graph)
        return -1;
    print_summary(graph);
    struct buffer onnx = {0};
    int status = onnx_write(graph, &onnx, e);
    graph_free(graph);

    const struct path beside = path_join(folder, "model.onnx");
    const char *path = flags->output ? flags->output : beside.text;
    if (status < 0 || try_model(&onnx, &flags->network, e) < 0 || file_write(path, &onnx, e) < 0)
        status = -1;
    else
        printf("wrote       %s, %zu bytes\n", printable(path).text, onnx.size);
    buffer_free(&onnx);
    return status;
}

static int run_convert(int argc, char **argv, struct error *e)
{
    struct convert_flags flags = {.epoch = MXNET_HIGHEST_EPOCH};
    struct args args = {
        .command = &command_convert,
        .usage = "DIR",
        .details = "DIR holds PREFIX-symbol.json and PREFIX-NNNN.params, as CnOCR 1.x saves them.",
        .min_operands = 1,
        .max_operands = 1,
        .targets = {{.table = convert_flags, .values = &flags},
                    {.table = args_isa, .values = &flags.network}},
    };
    int status = args_parse(&args, argc, argv, e);
    if (status == 0)
        status = convert(args.operands[0], &flags, e);
    args_free(&args);
    return status;
}

const struct command command_convert = {"convert", "Convert an MXNet checkpoint to ONNX.",
                                        run_convert};
