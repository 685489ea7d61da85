/* Products of 8-bit numbers, with 32-bit sums. They are exact, so a result does not depend on how
 * the work is cut. Strides count elements, and nothing needs alignment. */
#pragma once

#include "base/pool.h"
#include "nn/kernels/kernels.h"

enum {
    BYTE_GROUP = 4,  /* so many products are added in each lane at once */
    BYTE_SLACK = 64, /* bytes past an operand's end that may be read, or quantize may write */
    BYTE_RESULT_UNIT = 16,
    BYTE_MAX_PIXELS = 512,  /* of a block */
    BYTE_MAX_DEPTH = 65536, /* no sum overflows */
};

/* Weights from -127 to 127, in panels of a few columns. A panel holds, for each BYTE_GROUP rows,
 * those of each of its columns. Rows and columns are padded with zeros. */
struct byte_matrix {
    size_t depth, columns, panel, span;
    int8_t *data;
    float *units; /* for each column: what a weight of 1 stands for */
    float *sums;  /* for each column: of its weights, in those units */
};

struct byte_kernels;

/* Without data. */
struct byte_matrix byte_matrix_layout(size_t depth, size_t columns,
                                      const struct byte_kernels *kernels);
/* Zeroed. It fails only for want of memory. */
int byte_matrix_alloc(struct byte_matrix *m, struct pool *pool);
/* From column `first`, which starts a panel, to just before `end`. */
struct byte_matrix byte_matrix_part(const struct byte_matrix *m, size_t first, size_t end);
/* Rounds `m->depth` weights into a column. */
void byte_matrix_set_column(const struct byte_matrix *m, size_t column, const float *weights);

/* A byte b stands for (b - zero) * unit. */
struct byte_scale {
    float unit, zero;
};

/* x * scale + shift, rounded and clamped. */
struct rounding_rule {
    float scale, shift;
};

/* out = max(a b + bias, low), for a block of pixels. Pixel (y, x) reads `tap_depth` bytes at
 * a + y * y_step + x * x_step + t * tap_step, for each tap t. */
struct byte_product {
    size_t height, width;
    const uint8_t *a;
    struct byte_scale scale;
    size_t y_step, x_step, tap_step, tap_count, tap_depth; /* the last in whole groups */
    const struct byte_matrix *b;
    const float *bias;
    float low;
    void *out;
    size_t out_y_stride, out_x_stride;
    /* If set, `out` gets bytes in place of floats, as quantize makes them. The
     * columns are then a multiple of BYTE_RESULT_UNIT. */
    const struct rounding_rule *rounded;
    /* A pixel that reads the same bytes as the one above or to its left is copied from it. */
    bool copy_repeats;
    const bool *skipped; /* for each y, whether to leave it out; or NULL. Not with copy_repeats. */
};

struct byte_kernels {
    const char *name;
    size_t panel;
    /* If not 0, the first two products of so many groups are summed in 16 bits, and so are the last
     * two. Weights are scaled so that they fit. */
    size_t span;
    int top; /* the largest byte that an operand may hold */
    /* `count` pixels of floats become adjacent bytes. */
    void (*quantize)(uint8_t *to, struct pixels x, size_t count, size_t channels,
                     struct rounding_rule rule);
    void (*multiply)(const struct byte_product *p);
    /* out = a b + bias, for a single row. */
    void (*multiply_row)(float *out, const uint8_t *a, struct byte_scale scale,
                         const struct byte_matrix *b, const float *bias);
    /* `b` is followed by BYTE_SLACK bytes. */
    float (*dot_shorts)(const float *a, const int16_t *b, size_t n);
};

/* For numbers from `low`, at most 0, to `high`. */
struct byte_scale byte_scale_of(const struct byte_kernels *kernels, float low, float high);
/* The product x b + bias, for up to BYTE_MAX_PIXELS adjacent rows of b's depth. They are rounded to
 * their own range in `scratch`: a byte for each float, and BYTE_SLACK. */
struct byte_product byte_product_of_rows(const struct byte_kernels *kernels,
                                         const struct kernels *floats, float *out, float *x,
                                         size_t rows, const struct byte_matrix *b,
                                         const float *bias, uint8_t *scratch);
/* Those that beat these float kernels on this CPU, or NULL. */
const struct byte_kernels *byte_kernels_for(const struct kernels *floats);

/* One for each build of simd/dot.c. */
extern const struct byte_kernels bytes_avx512_vnni, bytes_avx_vnni, bytes_avx2, bytes_neon,
    bytes_portable;
