/* What the Winograd kernel needs prepared: its weights and its scratch. */
#pragma once

#include "nn/kernels/kernels.h"

/* The matrix has a row for each of the 36 points and each input channel, in that order. */
static inline struct matrix winograd_layout(const struct kernels *k, size_t inputs, size_t outputs)
{
    return matrix_layout(WINOGRAD_POINTS * inputs, outputs, k->panel);
}

/* Transforms filters of [outputs][inputs][3][3], each output's multiplied by its scale. */
void winograd_pack(const struct matrix *m, const float *filters, const float *scales);

/* Floats from one transformed tile to the next. The extra cache line keeps the tiles that are
 * read together out of each other's cache sets. */
static inline size_t winograd_tile_stride(size_t inputs, size_t lanes)
{
    return WINOGRAD_POINTS * round_up(inputs, lanes) + 16;
}

static inline size_t winograd_scratch(const struct kernels *k, size_t inputs, size_t tiles)
{
    return tiles * (winograd_tile_stride(inputs, k->lanes) + WINOGRAD_POINTS * k->panel);
}
