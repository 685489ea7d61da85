/* export-c and export-numpy. */
#include <ctype.h>
#include <stdlib.h>

#include "cli/args.h"
#include "nn/export/numpy.h"
#include "nn/export/standalone.h"
#include "nn/onnx/read.h"
#include "sys/file.h"

extern const struct command command_export_c, command_export_numpy;

struct export_flags {
    const char *shape, *output;
};

static const struct option_spec flag_table[] = {
    {OPTION_FIELD(struct export_flags, shape), .type = &option_text, .max = 200,
     .value_name = "1x1x32x120",
     .help = "The input's shape: that of the C function, or of check.py's sample."},
    {OPTION_FIELD(struct export_flags, output), .type = &option_path, .flag = 'o',
     .value_name = "DIR", .help = "Where to write the three files; it is created."},
    {0},
};

static int parse_shape(const char *text, struct shape *shape, struct error *e)
{
    *shape = (struct shape){0};
    for (const char *at = text; shape->rank < MAX_RANK && isdigit((unsigned char)*at);) {
        char *end;
        shape->dim[shape->rank] = strtoll(at, &end, 10);
        if (shape->dim[shape->rank++] == 0 || (*end && *end != 'x' && *end != 'X' && *end != ','))
            break;
        if (!*end)
            return 0;
        at = end + 1;
    }
    return fail(e, ERR_BAD_OPTION, "option 'shape': '%s' is not like 1x1x32x120", text);
}

struct exporter {
    const struct command *command;
    const char *usage, *details;
    int (*export)(struct graph *graph, const struct shape *shape, struct exported *out,
                  struct error *e);
    bool any_shape; /* the shape is only that of the check's sample */
};

static int declared_shape(const struct graph *graph, bool any, struct shape *shape, struct error *e)
{
    enum { SAMPLE_SIDE = 64 };
    *shape = graph->input_count ? graph->values[graph->inputs[0]].tensor.shape : (struct shape){0};
    for (int axis = 0; any && axis < shape->rank; axis++)
        if (shape->dim[axis] < 0)
            shape->dim[axis] = axis == 0 ? 1 : SAMPLE_SIDE;
    if (shape->rank >= 0 && shape_check(shape, e) == 0)
        return 0;
    return fail(e, ERR_BAD_OPTION, "the input's shape is not fixed; give it with --shape");
}

static int export_file(const struct exporter *exporter, const char *path,
                       const struct export_flags *flags, struct error *e)
{
    struct shape shape;
    if (!flags->output)
        return fail(e, ERR_BAD_OPTION, "give the folder to write with -o DIR");
    if (flags->shape && parse_shape(flags->shape, &shape, e) < 0)
        return -1;
    struct graph *graph = onnx_read_file(path, e);
    if (!graph || (!flags->shape && declared_shape(graph, exporter->any_shape, &shape, e) < 0)) {
        graph_free(graph);
        return -1;
    }
    struct exported out;
    int status = exporter->export(graph, &shape, &out, e) < 0 ? fail_in(e, "%s", path)
                                                              : file_make_folder(flags->output, e);
    for (size_t i = 0; status == 0 && i < COUNT_OF(out.files); i++)
        status =
            file_write(path_join(flags->output, out.files[i].name).text, &out.files[i].content, e);
    exported_free(&out);
    return status;
}

static int run(const struct exporter *exporter, int argc, char **argv, struct error *e)
{
    struct export_flags flags = {0};
    struct args args = {
        .command = exporter->command,
        .usage = exporter->usage,
        .details = exporter->details,
        .min_operands = 1,
        .max_operands = 1,
        .targets = {{.table = flag_table, .values = &flags}},
    };
    int status = args_parse(&args, argc, argv, e);
    if (status == 0)
        status = export_file(exporter, args.operands[0], &flags, e);
    args_free(&args);
    return status;
}

static int run_c(int argc, char **argv, struct error *e)
{
    static const struct exporter exporter = {&command_export_c,
                                             "MODEL.onnx --shape 1x1x32x120 -o DIR",
                                             "It writes model.h, model.c and check.c. 'cc -O2 "
                                             "DIR/*.c -lm' builds a program that checks them.",
                                             export_c, false};
    return run(&exporter, argc, argv, e);
}

static int run_numpy(int argc, char **argv, struct error *e)
{
    static const struct exporter exporter = {
        &command_export_numpy, "MODEL.onnx -o DIR",
        "It writes model.py, weights.npz and check.py. 'python3 DIR/check.py' checks them.",
        export_numpy, true};
    return run(&exporter, argc, argv, e);
}

const struct command command_export_c = {"export-c", "Writes an ONNX graph as standalone C.",
                                         run_c};
const struct command command_export_numpy = {
    "export-numpy", "Writes an ONNX graph as Python that needs only NumPy.", run_numpy};
