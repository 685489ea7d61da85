/* Command lines, read through option tables:
 *
 *     struct { const char *output; } flags = {0};
 *     struct network_options network = {0};
 *     struct args args = {
 *         .command = &command_run, .usage = "MODEL.onnx INPUT... -o DIR",
 *         .min_operands = 2, .max_operands = ARGS_ANY,
 *         .targets = {{.table = run_flags, .values = &flags},
 *                     {.table = args_isa, .values = &network}},
 *     };
 *     int status = args_parse(&args, argc, argv, e);
 *     if (status == 0)
 *         status = run(args.operands, args.operand_count, &flags, &network, e);
 *     args_free(&args);
 *     return status;
 */
#pragma once

#include "base/options.h"
#include "cli/command.h"

enum {
    ARGS_MAX_TABLES = 6,
    ARGS_ANY = -1,
    ARGS_HELPED = 1, /* --help was printed; main takes it for success */
};

struct args {
    const struct command *command;
    const char *usage;   /* what follows "cnocrd COMMAND [OPTION]..." */
    const char *details; /* for --help, after the command's summary; may be NULL */
    int min_operands, max_operands;
    struct option_target targets[ARGS_MAX_TABLES]; /* one without a pool gets `pool` */
    bool keep_values; /* store no presets: the values come from elsewhere, such as a file */

    char **operands; /* set by args_parse; argv is left as it is, and may be parsed again */
    int operand_count;
    struct pool pool;
};

/* --isa, stored in a struct network_options. */
extern const struct option_spec args_isa[];

/* Stores the presets, then takes "--key value", "--key=value", "-o value", "-ovalue",
 * "--switch", "--no-switch" and operands in any order; after "--" all are operands.
 * Returns 0, ARGS_HELPED or -1. */
int args_parse(struct args *args, int argc, char **argv, struct error *e);
void args_free(struct args *args);
