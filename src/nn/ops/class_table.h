/* The weights of a classifier, a row for each class, in the order in which frames need them.
 *
 * With S the covariance of the rows, a row w and a frame x have w.x <= sqrt(w' S^-1 w) sqrt(x' S
 * x). The first factor is the row's size. Common characters have large ones, and the thousands of
 * rare ones have small ones; the second factor is small unless the frame looks like one of those.
 * So the rows are sorted by size, and most frames can stop after a few hundred. */
#pragma once

#include "nn/ops/op.h"

enum { CLASS_CHUNK = 256 }; /* rows; a whole number of panels */

struct class_table {
    size_t count, depth;
    uint32_t *classes, *places; /* of the row at each place; and the other way round */
    struct byte_matrix rough;
    int16_t *exact;
    float *exact_units, *bias;
    float largest_norm, largest_unit; /* over the rough rows */

    struct matrix covariance; /* without data if the rows are not sorted */
    /* For each chunk: the largest in it and in all after it. */
    struct chunk_bound {
        float size, bias;
    } * bounds;
};

/* Of a Gemm or MatMul step whose bias is packed. It fails only for want of memory. */
int class_table_make(struct class_table *table, const struct step *step,
                     const struct loader *loader, bool sorted);
/* sqrt(x' S x) for each of `count` frames. `scratch` has room for those. */
void class_table_spreads(const struct class_table *table, const struct kernels *kernels,
                         const float *x, size_t count, float *scratch, float *spreads);
