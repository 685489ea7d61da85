/* The daemon's log: a line for each call, on stderr, from any thread. It never waits for a
 * reader: a line for which there is no room is dropped, and counted. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

enum log_level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG, LEVEL_COUNT };

/* Indexed by enum log_level, and ended by NULL. */
extern const char *const log_level_names[LEVEL_COUNT + 1];

/* Lines that matter less are dropped. It starts as LEVEL_INFO. */
void log_set_level(enum log_level level);
bool log_enabled(enum log_level level);
/* Control characters and malformed UTF-8 are escaped, so a user's text cannot forge a line. */
void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);
size_t log_dropped_lines(void);

#define log_error(...) log_line(LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_line(LEVEL_DEBUG, __VA_ARGS__)
