/* Growing bytes, always followed by a NUL. Start from {0}. Running out of memory sets `failed`
 * and makes later appends do nothing, so that one check at the end is enough. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

/* Makes room for `extra` bytes more. */
bool buffer_reserve(struct buffer *b, size_t extra);
void buffer_append(struct buffer *b, const void *data, size_t size);
void buffer_puts(struct buffer *b, const char *text);
void buffer_printf(struct buffer *b, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_free(struct buffer *b);
