#include "sys/standard_error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int output = -1;

/* The variable is inherited by programs whose stderr goes elsewhere, so it has to be compared. */
static bool is_journal(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat status;
    char stream[48];
    if (!journal || fstat(STDERR_FILENO, &status) < 0)
        return false;
    snprintf(stream, sizeof stream, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return strcmp(stream, journal) == 0;
}

/* A terminal may have room for only part of a line. It is opened anew, because O_NONBLOCK on
 * stderr itself would reach the shell that shares it. */
bool standard_error_open(void)
{
    if (isatty(STDERR_FILENO))
        output = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (output < 0)
        output = STDERR_FILENO;
    return is_journal();
}

/* A pipe or a socket that polls as writable has room for a whole line. */
bool standard_error_offer(const char *line, size_t size)
{
    struct pollfd ready = {output, POLLOUT, 0};
    if (poll(&ready, 1, 0) < 1 || !(ready.revents & POLLOUT))
        return false;
    ssize_t written;
    while ((written = write(output, line, size)) < 0 && errno == EINTR)
        continue;
    return written == (ssize_t)size;
}
