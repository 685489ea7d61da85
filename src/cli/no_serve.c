/* In place of serve.c, in a program without libmicrohttpd. */
#include "cli/command.h"

static int refuse(int argc, char **argv, struct error *e)
{
    (void)argc, (void)argv;
    return fail(e, ERR_BAD_CONFIG,
                "this program was built without libmicrohttpd, so it cannot serve; install "
                "libmicrohttpd-dev and build it again, or install the wheel");
}

const struct command command_serve = {"serve", "Is left out of this build.", refuse};
