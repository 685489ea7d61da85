#include "daemon/service/log.h"

#include <errno.h>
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

static size_t write_prefix(char line[LINE_BYTES], enum log_level level)
{
    static const int syslog_priorities[LEVEL_COUNT] = {3, 4, 6, 7};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect_journal);
    if (to_journal)
        return snprintf(line, LINE_BYTES, "<%d>", syslog_priorities[level]);

    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(line, LINE_BYTES, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    return size + snprintf(line + size, LINE_BYTES - size, ".%03ldZ %s: ", now.tv_nsec / 1000000,
                           log_level_names[level]);
}

static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x2028 || c == 0x2029;
}

static size_t append_escaped(char line[LINE_BYTES], size_t size, const char *text)
{
    for (const char *end = text + strlen(text); text < end && size < LINE_BYTES - LONGEST_PIECE;) {
        uint32_t c;
        size_t length = utf8_decode(text, end - text, &c);
        if (length == 0 || is_control(c)) {
            size += snprintf(line + size, LONGEST_PIECE, "\\x%02x", (unsigned char)*text++);
        } else {
            memcpy(line + size, text, length);
            size += length;
            text += length;
        }
    }
    return size;
}

void log_line(enum log_level level, const char *format, ...)
{
    if (!log_enabled(level))
        return;
    char text[LINE_BYTES], line[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    size_t size = append_escaped(line, write_prefix(line, level), text);
    line[size++] = '\n';
    while (write(STDERR_FILENO, line, size) < 0 && errno == EINTR)
        continue;
}
