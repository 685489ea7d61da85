/* Many allocations with one lifetime. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CACHE_LINE = 64 };

struct pool {
    struct pool_block *blocks;
    size_t bytes; /* taken from the system */
    size_t limit; /* on those bytes; 0 for none */
    bool reached_limit;
};

/* Zeroed memory, or NULL. Anything of CACHE_LINE bytes or more starts on a cache line. */
void *pool_alloc(struct pool *pool, size_t count, size_t size);
void *pool_copy(struct pool *pool, const void *data, size_t size);
char *pool_strndup(struct pool *pool, const char *text, size_t length);
char *pool_strdup(struct pool *pool, const char *text);
/* Frees everything; the pool can be used again. */
void pool_free(struct pool *pool);
