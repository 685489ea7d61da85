/* The commands of the cnocrd program, a file each. */
#pragma once

#include "base/error.h"

/* What `run` may return to have it as the exit status. */
enum { COMMAND_NOT_FOUND = 3 };

struct command {
    const char *name, *summary;
    /* argv[0] is the command's name. On -1, main prints the error and exits by its cause. */
    int (*run)(int argc, char **argv, struct error *e);
};
