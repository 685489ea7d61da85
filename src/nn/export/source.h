/* Writing C source. */
#pragma once

#include "base/buffer.h"
#include "nn/kernels/matrix.h"
#include "nn/ops/view.h"

/* The text, with '_' for anything that could end a comment or is not plain ASCII. */
void source_comment_text(struct buffer *out, const char *text);
/* A literal that reads back as exactly this value. */
void source_float(struct buffer *out, float value);

/* These write declarations inside a function. */
void source_scalar(struct buffer *out, const char *name, float value);
/* NULL stands for `count` times `absent`. */
void source_array(struct buffer *out, const char *name, const float *values, size_t count,
                  float absent);
/* Matrices of one depth, side by side, as one row-major array. */
void source_matrices(struct buffer *out, const char *name, const struct matrix *matrices,
                     size_t count);

struct source_size {
    const char *name;
    int64_t value;
};
void source_sizes(struct buffer *out, const struct source_size *sizes, size_t count);
#define SOURCE_SIZES(out, ...)                             \
    source_sizes(out, (struct source_size[]){__VA_ARGS__}, \
                 COUNT_OF(((struct source_size[]){__VA_ARGS__})))

/* Loops over views of one shape. In `body`, i0, i1 and i2 are the offsets into each. */
void source_loops(struct buffer *out, const struct view views[], size_t count, const char *body);
