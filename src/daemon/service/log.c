#include "daemon/service/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/utf8.h"
#include "sys/standard_error.h"

enum { LINE_BYTES = STANDARD_ERROR_MAX_BYTES, LONGEST_PIECE = 16 };

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};

static atomic_int threshold = LEVEL_INFO;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for writing, and for these */
static bool is_open, to_journal;
static size_t dropped, dropped_and_told;

void log_set_level(enum log_level level)
{
    threshold = level;
}

bool log_enabled(enum log_level level)
{
    return (int)level <= threshold;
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

static bool write_without_waiting(enum log_level level, const char *text)
{
    char line[LINE_BYTES];
    size_t size = append_escaped(line, write_prefix(line, level), text);
    line[size++] = '\n';
    return standard_error_offer(line, size);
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
    if (!is_open)
        to_journal = standard_error_open();
    is_open = true;
    if (dropped > dropped_and_told)
        tell_of_dropped_lines();
    dropped += !write_without_waiting(level, text);
    pthread_mutex_unlock(&lock);
}
