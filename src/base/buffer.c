#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool buffer_reserve(struct buffer *b, size_t extra)
{
    if (extra > SIZE_MAX / 4 - b->size)
        b->failed = true;
    if (b->failed)
        return false;
    if (b->size + extra < b->capacity)
        return true;
    size_t capacity = MAX(b->size + extra + 1, 2 * b->capacity + 64);
    char *data = realloc(b->data, capacity);
    if (!data) {
        b->failed = true;
        return false;
    }
    data[b->size] = '\0';
    b->data = data;
    b->capacity = capacity;
    return true;
}

void buffer_append(struct buffer *b, const void *data, size_t size)
{
    if (!buffer_reserve(b, size) || size == 0)
        return;
    memcpy(b->data + b->size, data, size);
    b->size += size;
    b->data[b->size] = '\0';
}

void buffer_puts(struct buffer *b, const char *text)
{
    buffer_append(b, text, strlen(text));
}

void buffer_printf(struct buffer *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0)
        b->failed = true;
    if (!buffer_reserve(b, (size_t)length))
        return;
    va_start(args, format);
    b->size += (size_t)vsnprintf(b->data + b->size, (size_t)length + 1, format, args);
    va_end(args);
}

void buffer_free(struct buffer *b)
{
    free(b->data);
    *b = (struct buffer){0};
}
