/* A matrix laid out for the right-hand side of a product: panels of a few columns, each stored row
 * by row and the last padded with zeros, so that a kernel reads its weights front to back. */
#pragma once

#include "base/macros.h"

struct matrix {
    size_t depth, columns;
    size_t panel; /* columns in each panel */
    float *data;
};

/* Without data. `panel` is that of struct kernels. */
static inline struct matrix matrix_layout(size_t depth, size_t columns, size_t panel)
{
    return (struct matrix){depth, columns, panel ? panel : MAX(columns, 1), NULL};
}

static inline size_t matrix_floats(const struct matrix *m)
{
    return m->depth * round_up(m->columns, m->panel);
}

/* The rest of the column follows, `m->panel` floats apart. */
static inline float *matrix_column(const struct matrix *m, size_t column)
{
    return m->data + column / m->panel * m->panel * m->depth + column % m->panel;
}

/* Element (k, n) becomes source[k * row_stride + n * column_stride] * scale. */
void matrix_fill(const struct matrix *m, const float *source, size_t row_stride,
                 size_t column_stride, float scale);
void matrix_scale_column(const struct matrix *m, size_t column, float scale);
