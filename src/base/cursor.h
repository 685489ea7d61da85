/* Reads bytes that nobody vouches for. Reading past the end sets `overrun` and gives NULL or 0
 * from then on, so that one check can follow several reads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *at;
    size_t left;
    bool overrun;
};

static inline const uint8_t *cursor_take(struct cursor *c, uint64_t size)
{
    if (c->overrun || size > c->left) {
        c->overrun = true;
        return NULL;
    }
    const uint8_t *bytes = c->at;
    c->at += size;
    c->left -= size;
    return bytes;
}

/* Unsigned integers of up to 8 bytes. */
static inline uint64_t cursor_little_endian(struct cursor *c, size_t size)
{
    const uint8_t *bytes = cursor_take(c, size);
    uint64_t value = 0;
    for (size_t i = size; bytes && i > 0; i--)
        value = value << 8 | bytes[i - 1];
    return value;
}

static inline uint64_t cursor_big_endian(struct cursor *c, size_t size)
{
    const uint8_t *bytes = cursor_take(c, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}
