/* A band map in tiles, each kept in the cache under the pixels that it follows from. */
#pragma once

#include "locate/bands.h"
#include "model/cache.h"
#include "nn/exec/scan.h"

enum { TILE_SIDE = 32 }; /* in cells of the detector's result */

/* Set the first two and zero the rest. */
struct tiling {
    const struct band_map *map;
    int margin; /* cells of the result that lie above the map, and to its left */

    int rows, columns;
    struct tile {
        struct cache_key key;
        bool is_known;
    } * tiles;
};

/* Copies into the map the tiles that the cache has for the scan's picture. Appends to `unknown` the
 * boxes of the result, which do not overlap, that are best scanned for the others. */
int tiling_recall(struct tiling *tiling, struct cache *cache, struct cache_key detector,
                  const struct image *picture, const struct scan_sources *sources,
                  struct buffer *unknown, struct error *e);
/* Once those are scanned. */
void tiling_remember(const struct tiling *tiling, struct cache *cache);
void tiling_free(struct tiling *tiling);
