/* Kernels in which each channel keeps to itself. */
#include <math.h>

#include "kernels/simd/vec.h"

INLINE void affine_vector(float *y, const float *x, struct affine a, size_t c, size_t n)
{
    vf v = vf_load_upto(x + c, n);
    if (a.scale)
        v = vf_madd(v, vf_load_upto(a.scale + c, n), vf_load_upto(a.shift + c, n));
    vf_store_upto(y + c, vf_max(vf_splat(a.low), v), n);
}

void ISA(affine)(struct pixels y, struct pixels x, size_t count, size_t channels,
                 const struct affine *affine)
{
    const struct affine a = *affine;
    for (size_t i = 0; i < count; i++, y.data += y.stride, x.data += x.stride) {
        size_t c = 0;
#pragma GCC unroll 2
        for (; c + LANES <= channels; c += LANES)
            affine_vector(y.data, x.data, a, c, LANES);
        /* One by one: masked stores are slow on AMD, and grey images have only this part. */
        for (; c < channels; c++) {
            float v = a.scale ? x.data[c] * a.scale[c] + a.shift[c] : x.data[c];
            y.data[c] = a.low > v ? a.low : v;
        }
    }
}

INLINE void pool_windows(struct pooling p, bool average, size_t height, size_t width)
{
    for (size_t i = 0; i < p.count; i++, p.in += p.window_stride, p.out.data += p.out.stride) {
        for (size_t c = 0; c < p.channels; c += LANES) {
            vf result = vf_splat(average ? 0 : -INFINITY);
            for (size_t x = 0; x < width; x++) {
                for (size_t y = 0; y < height; y++) {
                    vf v = vf_load_upto(p.in + x * p.x_stride + y * p.y_stride + c, p.channels - c);
                    result = average ? result + v : vf_max(result, v);
                }
            }
            vf_store_upto(p.out.data + c, average ? result * p.scale : result, p.channels - c);
        }
    }
}

void ISA(pool)(const struct pooling *p)
{
    if (p->average)
        pool_windows(*p, true, p->height, p->width);
    else if (p->height == 2 && p->width == 2)
        pool_windows(*p, false, 2, 2);
    else
        pool_windows(*p, false, p->height, p->width);
}

/* `rows` results at once, which share their weights. */
INLINE void depthwise_rows(size_t rows, const struct gemm *g, size_t row, size_t c,
                           const float *weights)
{
    const struct windows *w = g->windows;
    size_t n = g->b->columns - c;
    vf sums[4];
    UNROLLED
    for (size_t r = 0; r < rows; r++)
        sums[r] = g->bias ? vf_load_upto(g->bias + c, n) : vf_splat(0);
    for (size_t tap = 0; tap < w->tap_count; tap++, weights += g->b->panel) {
        vf weight = vf_load_upto(weights, n);
        const float *a = g->a + w->taps[tap] + c;
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            sums[r] = vf_madd(vf_load_upto(a + w->rows[row + r], n), weight, sums[r]);
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++)
        vf_store_upto(g->c + (row + r) * g->c_stride + c, vf_max(vf_splat(g->low), sums[r]), n);
}

void ISA(depthwise)(const struct gemm *g)
{
    for (size_t c = 0; c < g->b->columns; c += LANES) {
        const float *weights = matrix_column(g->b, c);
        size_t row = 0;
        for (; row + 4 <= g->rows; row += 4)
            depthwise_rows(4, g, row, c, weights);
        for (; row < g->rows; row++)
            depthwise_rows(1, g, row, c, weights);
    }
}
