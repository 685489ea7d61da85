#include "daemon/service/log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/utf8.h"

/* A write to a pipe of up to 4096 bytes is never interleaved with another. */
enum { LINE_BYTES = 4096, LONGEST_PIECE = 16 };

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};

static atomic_int threshold = LEVEL_INFO;
static bool to_journal;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for writing, and for these */
static int output = -1;
static size_t dropped, dropped_and_told;

void log_set_level(enum log_level level)
{
    threshold = level;
}

bool log_enabled(enum log_level level)
{
    return (int)level <= threshold;
}

/* The variable is inherited by programs whose stderr goes elsewhere, so it has to be compared. */
static void detect_journal(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat status;
    char stream[48];
    if (!journal || fstat(STDERR_FILENO, &status) < 0)
        return;
    snprintf(stream, sizeof stream, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    to_journal = strcmp(stream, journal) == 0;
}

/* A terminal may have room for only part of a line. It is opened anew, because O_NONBLOCK on
 * stderr itself would reach the shell that shares it. */
static void open_output(void)
{
    detect_journal();
    if (isatty(STDERR_FILENO))
        output = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (output < 0)
        output = STDERR_FILENO;
}

static size_t write_prefix(char line[LINE_BYTES], enum log_level level)
{
    static const int syslog_priorities[LEVEL_COUNT] = {3, 4, 6, 7};
    if (to_journal)
        return snprintf(line, LINE_BYTES, "<%d>", syslog_priorities[level]);

    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(line, LINE_BYTES, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    return size + snprintf(line + size, LINE_BYTES - size, ".%03ldZ %s: ", now.tv_nsec / 1000000,
                           log_level_names[level]);
}

static size_t append_escaped(char line[LINE_BYTES], size_t size, const char *text)
{
    for (const char *end = text + strlen(text); text < end && size < LINE_BYTES - LONGEST_PIECE;) {
        uint32_t c;
        size_t length = utf8_decode(text, end - text, &c);
        if (length == 0 || utf8_is_control(c)) {
            size += snprintf(line + size, LONGEST_PIECE, "\\x%02x", (unsigned char)*text++);
        } else {
            memcpy(line + size, text, length);
            size += length;
            text += length;
        }
    }
    return size;
}

/* A pipe or a socket that polls as writable has room for a whole line. */
static bool write_without_waiting(enum log_level level, const char *text)
{
    struct pollfd ready = {output, POLLOUT, 0};
    if (poll(&ready, 1, 0) < 1 || !(ready.revents & POLLOUT))
        return false;
    char line[LINE_BYTES];
    size_t size = append_escaped(line, write_prefix(line, level), text);
    line[size++] = '\n';
    ssize_t written;
    while ((written = write(output, line, size)) < 0 && errno == EINTR)
        continue;
    return written == (ssize_t)size;
}

static void tell_of_dropped_lines(void)
{
    char text[96];
    snprintf(text, sizeof text, "%zu log lines were dropped, as stderr was not being read",
             dropped - dropped_and_told);
    if (write_without_waiting(LEVEL_WARNING, text))
        dropped_and_told = dropped;
}

size_t log_dropped_lines(void)
{
    pthread_mutex_lock(&lock);
    size_t count = dropped;
    pthread_mutex_unlock(&lock);
    return count;
}

void log_line(enum log_level level, const char *format, ...)
{
    if (!log_enabled(level))
        return;
    char text[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    pthread_mutex_lock(&lock);
    if (output < 0)
        open_output();
    if (dropped > dropped_and_told)
        tell_of_dropped_lines();
    dropped += !write_without_waiting(level, text);
    pthread_mutex_unlock(&lock);
}
