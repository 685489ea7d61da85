/* What models made of earlier inputs: byte strings under the hash of all that they depend on. The
 * least recently used go first. Any thread may call these. */
#pragma once

#include <stdint.h>

#include "image/image.h"
#include "model/model.h"

#define CACHE_DEFAULT_SIZE "16M"

struct cache_key {
    uint64_t low, high;
};

struct cache_state {
    size_t bytes, entries;
    unsigned long long hits, misses;
};

/* It takes no more than `limit` bytes. */
struct cache *cache_new(size_t limit, struct error *e);
void cache_set_limit(struct cache *cache, size_t limit);
struct cache_state cache_state(struct cache *cache);

/* The rest take NULL for a cache too, which keeps nothing. */

void cache_free(struct cache *cache);
/* If not, a key is not worth making. */
bool cache_is_on(const struct cache *cache);

/* The start of a key, which no other model shares, nor this one's files when loaded again. */
struct cache_key cache_key_of(const struct cache *cache, const struct model *model);
/* The key for both. Padding in a struct counts too. */
struct cache_key cache_key_with(struct cache_key key, const void *bytes, size_t size);
struct cache_key cache_key_with_image(struct cache_key key, const struct image *image);

/* A copy, for free(); or NULL. `size` may be NULL. */
void *cache_find(struct cache *cache, struct cache_key key, size_t *size);
/* Keeps a copy, if there is room. */
void cache_keep(struct cache *cache, struct cache_key key, const void *bytes, size_t size);
