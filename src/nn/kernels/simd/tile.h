/* The heart of every product: a block of results held in registers while a panel streams by. */
#pragma once

#include "nn/kernels/simd/vec.h"

/* Weights mostly come from the last cache level or from memory, which cannot deliver them as fast
 * as one tile reads them. So all the tiles that share a panel fetch the next one, a part each. */
struct lookahead {
    const char *at;
    size_t step; /* bytes for each row of the panel */
};

INLINE struct lookahead lookahead_from(const float *next_panel, size_t rows)
{
    return (struct lookahead){(const char *)next_panel,
                              divide_up(PANEL * sizeof(float), (rows - 1) / TILE_ROWS + 1)};
}

/* sums[r] += the `depth` floats at a[r] + offset, times as many rows of the first `vectors` of the
 * panel b. */
INLINE void tile_accumulate(vf sums[TILE_ROWS][TILE_VECTORS], size_t rows, size_t vectors,
                            const float *const a[TILE_ROWS], size_t offset, const float *b,
                            size_t depth, struct lookahead *ahead)
{
    for (size_t k = offset; k < offset + depth; k++, b += PANEL) {
        vf weights[TILE_VECTORS];
        __builtin_prefetch(ahead->at, 0, 2);
        ahead->at += ahead->step;
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            weights[v] = vf_load(b + v * LANES);
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            vf x = vf_splat(a[r][k]);
            UNROLLED
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = vf_madd(x, weights[v], sums[r][v]);
        }
    }
}

/* The height of the next tile. The last two share their rows evenly, since a tile of one or two
 * rows has too few sums to keep the FMA units busy. */
INLINE size_t tile_height(size_t rows_left)
{
    if (rows_left <= TILE_ROWS)
        return rows_left;
    return rows_left < 2 * TILE_ROWS ? (rows_left + 1) / 2 : TILE_ROWS;
}

/* Calls an inline function with `rows` as a constant, its first argument. */
#define TILE_CASE(n, function, ...)                   \
    case n:                                           \
        if ((n) <= TILE_ROWS)                         \
            function(MIN(n, TILE_ROWS), __VA_ARGS__); \
        break;
#define WITH_CONSTANT_ROWS(rows, ...) \
    switch (rows) {                   \
        TILE_CASE(1, __VA_ARGS__)     \
        TILE_CASE(2, __VA_ARGS__)     \
        TILE_CASE(3, __VA_ARGS__)     \
        TILE_CASE(4, __VA_ARGS__)     \
        TILE_CASE(5, __VA_ARGS__)     \
        TILE_CASE(6, __VA_ARGS__)     \
        TILE_CASE(7, __VA_ARGS__)     \
        TILE_CASE(8, __VA_ARGS__)     \
    default:                          \
        __builtin_unreachable();      \
    }
_Static_assert(TILE_ROWS <= 8, "WITH_CONSTANT_ROWS needs more cases");
