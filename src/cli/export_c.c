#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/args.h"
#include "nn/export/export.h"
#include "nn/onnx/read.h"
#include "sys/file.h"

extern const struct command command_export_c;

struct export_flags {
    const char *shape, *output;
};

static const struct option_spec flag_table[] = {
    {OPTION_FIELD(struct export_flags, shape), .type = &option_text, .max = 200,
     .value_name = "1x1x32x120", .help = "The input's shape; needed unless the model fixes it."},
    {OPTION_FIELD(struct export_flags, output), .type = &option_path, .flag = 'o',
     .value_name = "DIR", .help = "Where to write model.h, model.c and check.c; it is created."},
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

static int fixed_shape(const struct graph *graph, struct shape *shape, struct error *e)
{
    *shape = graph->input_count ? graph->values[graph->inputs[0]].tensor.shape : (struct shape){0};
    if (shape->rank >= 0 && shape_check(shape, e) == 0)
        return 0;
    return fail(e, ERR_BAD_OPTION, "the input's shape is not fixed; give it with --shape");
}

static int write_into(const char *folder, const char *name, const struct buffer *content,
                      struct error *e)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return file_write(path, content, e);
}

static int export_file(const char *path, const struct export_flags *flags, struct error *e)
{
    struct shape shape;
    if (!flags->output)
        return fail(e, ERR_BAD_OPTION, "give the folder to write with -o DIR");
    if (flags->shape && parse_shape(flags->shape, &shape, e) < 0)
        return -1;
    struct graph *graph = onnx_read_file(path, e);
    if (!graph || (!flags->shape && fixed_shape(graph, &shape, e) < 0)) {
        graph_free(graph);
        return -1;
    }
    struct exported files;
    int status = export_graph(graph, &shape, &files, e) < 0 ? fail_in(e, "%s", path) : 0;
    if (status == 0 && (file_make_folder(flags->output, e) < 0 ||
                        write_into(flags->output, "model.h", &files.header, e) < 0 ||
                        write_into(flags->output, "model.c", &files.source, e) < 0 ||
                        write_into(flags->output, "check.c", &files.check, e) < 0))
        status = -1;
    exported_free(&files);
    return status;
}

static int run(int argc, char **argv, struct error *e)
{
    struct export_flags flags = {0};
    struct args args = {
        .command = &command_export_c,
        .usage = "MODEL.onnx --shape 1x1x32x120 -o DIR",
        .details = "'cc -O2 DIR/*.c -lm' builds a program that checks the result.",
        .min_operands = 1,
        .max_operands = 1,
        .targets = {{.table = flag_table, .values = &flags}},
    };
    int status = args_parse(&args, argc, argv, e);
    if (status == 0)
        status = export_file(args.operands[0], &flags, e);
    args_free(&args);
    return status;
}

const struct command command_export_c = {"export-c", "Writes an ONNX graph as standalone C.", run};
