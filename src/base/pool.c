#include "base/pool.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum { SHARED_BLOCK_BYTES = 16 * 1024 };

struct pool_block {
    struct pool_block *next;
    void *memory; /* from malloc, in which the block starts on a cache line */
    size_t used, size;
    alignas(CACHE_LINE) char data[];
};

static struct pool_block *add_block(struct pool *pool, size_t bytes)
{
    size_t size = round_up(MAX(bytes, SHARED_BLOCK_BYTES), CACHE_LINE);
    if (pool->limit && size > pool->limit - pool->bytes) {
        pool->reached_limit = true;
        return NULL;
    }
    char *memory = malloc(sizeof(struct pool_block) + size + CACHE_LINE - 1);
    if (!memory)
        return NULL;
    struct pool_block *block = (struct pool_block *)(memory + -(uintptr_t)memory % CACHE_LINE);
    block->memory = memory;
    /* A block that one allocation fills goes second, so that the first keeps serving. */
    struct pool_block **link =
        pool->blocks && bytes >= SHARED_BLOCK_BYTES ? &pool->blocks->next : &pool->blocks;
    block->next = *link;
    block->used = 0;
    block->size = size;
    *link = block;
    pool->bytes += size;
    return block;
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    size_t alignment = bytes >= CACHE_LINE ? CACHE_LINE : alignof(max_align_t);
    struct pool_block *block = pool->blocks;
    if (!block || round_up(block->used, alignment) + bytes > block->size)
        block = add_block(pool, bytes);
    if (!block)
        return NULL;
    size_t start = round_up(block->used, alignment);
    block->used = start + bytes;
    return memset(block->data + start, 0, bytes);
}

void *pool_copy(struct pool *pool, const void *data, size_t size)
{
    void *copy = pool_alloc(pool, size, 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *pool_strndup(struct pool *pool, const char *text, size_t length)
{
    char *copy = pool_alloc(pool, length + 1, 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *pool_strdup(struct pool *pool, const char *text)
{
    return pool_strndup(pool, text, strlen(text));
}

void pool_free(struct pool *pool)
{
    for (struct pool_block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block->memory);
    }
    *pool = (struct pool){0};
}
