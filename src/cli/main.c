#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "cli/command.h"
#include "sys/program.h"

extern const struct command command_serve, command_read, command_models, command_run,
    command_convert, command_export_c, command_export_numpy, command_bench;

/* In the order of --help. */
static const struct command *const commands[] = {
    &command_serve,    &command_read,         &command_models, &command_run, &command_convert,
    &command_export_c, &command_export_numpy, &command_bench,  NULL,
};

static void print_help(FILE *out)
{
    fputs("Usage: cnocrd COMMAND [OPTION]...\n\nReads the text in pictures.\n\nCommands:\n", out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'cnocrd COMMAND --help' lists a command's options; "
          "'cnocrd --version' gives the version.\n",
          out);
}

static bool is_any(const char *word, const char *a, const char *b, const char *c)
{
    return strcmp(word, a) == 0 || strcmp(word, b) == 0 || strcmp(word, c) == 0;
}

static int dispatch(int argc, char **argv, struct error *e)
{
    char *ask_help[] = {argv[1], "--help", NULL};
    if (is_any(argv[0], "--version", "-V", "version")) {
        puts(PACKAGE_STRING);
        return 0;
    }
    if (is_any(argv[0], "--help", "-h", "help")) {
        if (argc > 1 && !is_any(argv[1], "--help", "-h", "help"))
            return dispatch(2, ask_help, e);
        print_help(stdout);
        return 0;
    }
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(argv[0], commands[i]->name) == 0)
            return commands[i]->run(argc, argv, e);
    return fail(e, ERR_BAD_OPTION, "unknown command '%s'; 'cnocrd --help' lists them", argv[0]);
}

int main(int argc, char **argv)
{
    argv = program_start(&argc, argv);
    if (argc < 2) {
        print_help(stderr);
        return error_exit_status(ERR_BAD_OPTION);
    }
    struct error e = {0};
    int status = dispatch(argc - 1, argv + 1, &e);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status >= 0)
        status = fail(&e, ERR_SYSTEM, "cannot write the output: %s", strerror(errno));
    if (status >= 0)
        return status == COMMAND_NOT_FOUND ? status : 0;
    if (e.text[0]) /* else the command has said it all */
        fprintf(stderr, "cnocrd: %s\n", printable(e.text).text);
    return error_exit_status(e.cause);
}
