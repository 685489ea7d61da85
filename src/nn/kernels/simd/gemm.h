/* What the dense and the sparse product share. */
#pragma once

#include "nn/kernels/simd/vec.h"

/* A single row is multiplied by several panels at once, to have enough sums under way. */
enum { ROW_VECTORS = 8, ROW_PANELS = ROW_VECTORS / TILE_VECTORS };

/* Does the whole panels of the first rows, for as long as those hold enough zeros.
 * Returns how many rows it did. */
size_t ISA(gemm_sparse)(const struct gemm *g);

INLINE void start_sums(vf sums[TILE_VECTORS], const struct gemm *g, size_t column)
{
    UNROLLED
    for (size_t v = 0, n = column; v < TILE_VECTORS; v++, n += LANES)
        sums[v] = g->bias && n < g->b->columns ? vf_load_upto(g->bias + n, g->b->columns - n)
                                               : vf_splat(0);
}

INLINE void store_sums(float *c, const vf sums[TILE_VECTORS], vf low, size_t columns)
{
    UNROLLED
    for (size_t v = 0; v < TILE_VECTORS; v++)
        if (v * LANES < columns)
            vf_store_upto(c + v * LANES, vf_max(low, sums[v]), columns - v * LANES);
}
