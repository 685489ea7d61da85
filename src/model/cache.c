#include "model/cache.h"

#include <stdlib.h>
#include <string.h>

#include "sys/process.h"
#include "sys/thread.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* What an entry costs beside its own size: malloc's header, and its share of the buckets. */
enum { OVERHEAD = 16 + 2 * sizeof(void *), FIRST_BUCKETS = 64 };

struct cache_entry {
    struct cache_key key;
    struct cache_entry *next_in_bucket, *older, *newer;
    size_t size;
};

struct cache {
    struct thread_lock lock;
    struct cache_key seed;
    atomic_size_t limit;
    struct cache_state state;
    struct cache_entry **buckets;
    size_t bucket_count;     /* a power of two */
    struct cache_entry ends; /* of a ring: its `newer` is the oldest entry */
};

static size_t cost_of(size_t size)
{
    return sizeof(struct cache_entry) + size + OVERHEAD;
}

/* The link to that key's entry, or the NULL at the end of its bucket. */
static struct cache_entry **link_to(const struct cache *cache, struct cache_key key)
{
    struct cache_entry **link = &cache->buckets[key.low & (cache->bucket_count - 1)];
    while (*link && ((*link)->key.low != key.low || (*link)->key.high != key.high))
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_ring(const struct cache_entry *entry)
{
    entry->older->newer = entry->newer;
    entry->newer->older = entry->older;
}

static void enter_as_newest(struct cache *cache, struct cache_entry *entry)
{
    entry->older = cache->ends.older;
    entry->newer = &cache->ends;
    entry->older->newer = cache->ends.older = entry;
}

static void shrink_to(struct cache *cache, size_t bytes)
{
    for (struct cache_entry *oldest = cache->ends.newer, *next; cache->state.bytes > bytes;
         oldest = next) {
        next = oldest->newer;
        leave_ring(oldest);
        *link_to(cache, oldest->key) = oldest->next_in_bucket;
        cache->state.bytes -= cost_of(oldest->size);
        cache->state.entries--;
        free(oldest);
    }
}

/* Without memory for that, the buckets only get longer. */
static void spread_over(struct cache *cache, size_t count)
{
    struct cache_entry **buckets = calloc(count, sizeof(struct cache_entry *));
    if (!buckets)
        return;
    free(cache->buckets);
    cache->buckets = buckets;
    cache->bucket_count = count;
    for (struct cache_entry *at = cache->ends.newer; at != &cache->ends; at = at->newer) {
        at->next_in_bucket = NULL;
        *link_to(cache, at->key) = at;
    }
}

struct cache *cache_new(size_t limit, struct error *e)
{
    struct cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        thread_lock_init(&cache->lock);
        cache->seed.low = process_random_seed();
        cache->limit = limit;
        cache->ends.older = cache->ends.newer = &cache->ends;
        spread_over(cache, FIRST_BUCKETS);
    }
    if (cache && cache->buckets)
        return cache;
    cache_free(cache);
    (void)fail_no_memory(e);
    return NULL;
}

void cache_free(struct cache *cache)
{
    if (!cache || !thread_lock(&cache->lock))
        return;
    shrink_to(cache, 0);
    free(cache->buckets);
    thread_unlock(&cache->lock);
    thread_lock_free(&cache->lock);
    free(cache);
}

void cache_set_limit(struct cache *cache, size_t limit)
{
    if (!thread_lock(&cache->lock))
        return;
    cache->limit = limit;
    shrink_to(cache, limit);
    thread_unlock(&cache->lock);
}

struct cache_state cache_state(struct cache *cache)
{
    if (!thread_lock(&cache->lock))
        return (struct cache_state){0};
    const struct cache_state state = cache->state;
    thread_unlock(&cache->lock);
    return state;
}

bool cache_is_on(const struct cache *cache)
{
    return cache && cache->limit > 0;
}

struct cache_key cache_key_of(const struct cache *cache, const struct model *model)
{
    return cache_key_with(cache ? cache->seed : (struct cache_key){0}, &model->serial,
                          sizeof model->serial);
}

/* A seed has only half of a key's bits, so the whole key goes into a second hash. */
static struct cache_key joined(struct cache_key key, XXH128_hash_t hash)
{
    const uint64_t both[] = {key.low, key.high, hash.low64, hash.high64};
    hash = XXH3_128bits_withSeed(both, sizeof both, key.low);
    return (struct cache_key){hash.low64, hash.high64};
}

struct cache_key cache_key_with(struct cache_key key, const void *bytes, size_t size)
{
    return joined(key, XXH3_128bits_withSeed(bytes, size, key.low));
}

struct cache_key cache_key_with_image(struct cache_key key, const struct image *image)
{
    const int shape[] = {image->width, image->height, image->channels};
    key = cache_key_with(key, shape, sizeof shape);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset_withSeed(&state, key.low);
    for (int y = 0; y < image->height; y++)
        XXH3_128bits_update(&state, image_row(image, y), (size_t)image->width * image->channels);
    return joined(key, XXH3_128bits_digest(&state));
}

void *cache_find(struct cache *cache, struct cache_key key, size_t *size)
{
    if (!cache_is_on(cache) || !thread_lock(&cache->lock))
        return NULL;
    struct cache_entry *entry = *link_to(cache, key);
    void *copy = entry ? malloc(MAX(entry->size, 1)) : NULL;
    if (copy) {
        memcpy(copy, entry + 1, entry->size);
        if (size)
            *size = entry->size;
        leave_ring(entry);
        enter_as_newest(cache, entry);
    }
    ++*(copy ? &cache->state.hits : &cache->state.misses);
    thread_unlock(&cache->lock);
    return copy;
}

static bool insert(struct cache *cache, struct cache_entry *entry)
{
    const size_t cost = cost_of(entry->size);
    if (cost > cache->limit || *link_to(cache, entry->key))
        return false;
    shrink_to(cache, cache->limit - cost);
    *link_to(cache, entry->key) = entry;
    enter_as_newest(cache, entry);
    cache->state.bytes += cost;
    if (++cache->state.entries > cache->bucket_count)
        spread_over(cache, 2 * cache->bucket_count);
    return true;
}

void cache_keep(struct cache *cache, struct cache_key key, const void *bytes, size_t size)
{
    struct cache_entry *entry = cache && size < cache->limit ? malloc(sizeof *entry + size) : NULL;
    if (!entry)
        return;
    *entry = (struct cache_entry){key, .size = size};
    if (size > 0)
        memcpy(entry + 1, bytes, size);
    if (thread_lock(&cache->lock)) {
        entry = insert(cache, entry) ? NULL : entry;
        thread_unlock(&cache->lock);
    }
    free(entry);
}
