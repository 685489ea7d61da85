#include "nn/kernels/matrix.h"

void matrix_fill(const struct matrix *m, const float *source, size_t row_stride,
                 size_t column_stride, float scale)
{
    float *to = m->data;
    for (size_t first = 0; first < m->columns; first += m->panel) {
        size_t used = MIN(m->panel, m->columns - first);
        for (size_t k = 0; k < m->depth; k++, to += m->panel) {
            const float *from = source + k * row_stride + first * column_stride;
            for (size_t n = 0; n < used; n++)
                to[n] = from[n * column_stride] * scale;
            for (size_t n = used; n < m->panel; n++)
                to[n] = 0;
        }
    }
}

void matrix_scale_column(const struct matrix *m, size_t column, float scale)
{
    float *at = matrix_column(m, column);
    for (size_t k = 0; k < m->depth; k++)
        at[k * m->panel] *= scale;
}
