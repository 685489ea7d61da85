#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/args.h"
#include "nn/exec/passes.h"
#include "nn/exec/runner.h"
#include "nn/graph/npy.h"
#include "nn/onnx/read.h"
#include "nn/ops/manual.h"
#include "sys/clock.h"
#include "sys/file.h"

extern const struct command command_run;

struct run_flags {
    const char *output;
    struct text_list disable;
    int repeat;
    bool operators;
};

static const struct option_spec flag_table[] = {
    {OPTION_FIELD(struct run_flags, output), .type = &option_path, .flag = 'o', .value_name = "DIR",
     .help = "Where to write output_0.npy and so on; it is created."},
    {OPTION_FIELD(struct run_flags, disable), .type = &option_texts, .max = 64,
     .value_name = "PASS",
     .help = "Switches one of the executor's passes off:" PASS_NAMES " or all."},
    {OPTION_FIELD(struct run_flags, repeat), .type = &option_int, .preset = "0", .max = 10000,
     .help = "Runs the graph so many more times, and prints the milliseconds that each took."},
    {OPTION_FIELD(struct run_flags, operators), .type = &option_bool,
     .help = "Lists the supported operators, and runs nothing."},
    {0},
};

struct run_command {
    const char *path;
    struct tensor *inputs, *outputs;
    size_t input_count;
};

static int read_input(const char *path, struct tensor *tensor, struct error *e)
{
    struct buffer file;
    if (file_read(path, ONNX_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = npy_is(file.data, file.size) ? npy_read(file.data, file.size, tensor, e)
                                              : onnx_read_tensor(file.data, file.size, tensor, e);
    if (status < 0 && e->cause == ERR_BAD_MODEL)
        error_prefix(e, "neither .npy nor a sound TensorProto");
    buffer_free(&file);
    return status < 0 ? fail_in(e, "%s", path) : 0;
}

static int read_inputs(const struct run_command *job, struct graph *graph, char **paths,
                       struct error *e)
{
    if (job->input_count != graph->input_count)
        return fail(e, ERR_BAD_OPTION, "%s takes %zu inputs, not %zu", job->path,
                    graph->input_count, job->input_count);
    for (size_t i = 0; i < job->input_count; i++)
        if (read_input(paths[i], &job->inputs[i], e) < 0)
            return -1;
    return network_bind_weights(graph, job->inputs, e) < 0 ? fail_in(e, "%s", job->path) : 0;
}

static int write_outputs(const struct run_command *job, const struct graph *graph,
                         const char *folder, struct error *e)
{
    int status = file_make_folder(folder, e);
    for (size_t i = 0; status == 0 && i < graph->output_count; i++) {
        char path[PATH_MAX + 32];
        struct buffer file = {0};
        snprintf(path, sizeof path, "%s/output_%zu.npy", folder, i);
        npy_write(&job->outputs[i], &file);
        status = file_write(path, &file, e);
        buffer_free(&file);
    }
    return status;
}

/* Takes the graph. */
static int run_graph(const struct run_command *job, struct graph *graph,
                     const struct network_options *options, const struct run_flags *flags,
                     struct error *e)
{
    struct network *network = network_new(graph, options, e);
    if (!network)
        return fail_in(e, "%s", job->path);
    struct runner *runner = runner_new();
    int status =
        runner ? runner_run(runner, network, job->inputs, job->outputs, e) : fail_no_memory(e);
    for (int i = 0; status == 0 && i < flags->repeat; i++) {
        double start = clock_seconds();
        status = runner_run(runner, network, job->inputs, job->outputs, e);
        printf("%.3f\n", (clock_seconds() - start) * 1e3);
    }
    status = status < 0 ? fail_in(e, "%s", job->path) : write_outputs(job, graph, flags->output, e);
    runner_free(runner);
    network_free(network);
    return status;
}

static int run_files(struct args *args, const struct run_flags *flags,
                     struct network_options *options, struct error *e)
{
    if (args->operand_count == 0 || !flags->output)
        return fail(e, ERR_BAD_OPTION, "usage: cnocrd run %s", args->usage);
    for (size_t i = 0; i < flags->disable.count; i++)
        if (passes_add(&options->disabled_passes, flags->disable.items[i], e) < 0)
            return -1;
    struct run_command job = {args->operands[0], .input_count = args->operand_count - 1};
    struct graph *graph = onnx_read_file(job.path, e);
    if (!graph)
        return -1;
    job.inputs = pool_alloc(&args->pool, job.input_count + graph->output_count, sizeof *job.inputs);
    if (!job.inputs) {
        graph_free(graph);
        return fail_no_memory(e);
    }
    job.outputs = job.inputs + job.input_count;
    int status = read_inputs(&job, graph, args->operands + 1, e);
    if (status == 0)
        status = run_graph(&job, graph, options, flags, e);
    else
        graph_free(graph);
    for (size_t i = 0; i < job.input_count; i++)
        tensor_free(&job.inputs[i]);
    return status;
}

static int list_operators(struct error *e)
{
    struct buffer table = {0};
    ops_describe(&table);
    int status = table.failed ? fail_no_memory(e) : 0;
    if (status == 0)
        fputs(table.data, stdout);
    buffer_free(&table);
    return status;
}

static int run(int argc, char **argv, struct error *e)
{
    struct run_flags flags = {0};
    struct network_options options = {0};
    struct args args = {
        .command = &command_run,
        .usage = "MODEL.onnx INPUT... -o DIR",
        .details = "Each INPUT is a .npy file or an ONNX TensorProto, in the graph's order.",
        .max_operands = ARGS_ANY,
        .targets = {{.table = flag_table, .values = &flags},
                    {.table = args_isa, .values = &options}},
    };
    int status = args_parse(&args, argc, argv, e);
    if (status == 0)
        status = flags.operators ? list_operators(e) : run_files(&args, &flags, &options, e);
    args_free(&args);
    return status;
}

const struct command command_run = {"run", "Runs an ONNX graph on tensors from files.", run};
