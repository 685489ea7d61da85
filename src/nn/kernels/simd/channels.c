/* Kernels in which each channel keeps to itself. */
#include <math.h>

#include "nn/kernels/simd/vec.h"

/* A few vectors of channels at a time, through all pixels, with their factors in registers. */
INLINE void affine_vectors(size_t vectors, struct pixels y, struct pixels x, size_t count, size_t c,
                           const struct affine *a)
{
    vf scale[4], shift[4], low = vf_splat(a->low);
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        scale[v] = a->scale ? vf_load(a->scale + c + v * LANES) : vf_splat(1);
        shift[v] = a->scale ? vf_load(a->shift + c + v * LANES) : vf_splat(0);
    }
    const float *from = x.data + c;
    float *to = y.data + c;
    for (size_t i = 0; i < count; i++, to += y.stride, from += x.stride) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            vf_store(to + v * LANES,
                     vf_max(low, vf_madd(vf_load(from + v * LANES), scale[v], shift[v])));
    }
}

void ISA(affine)(struct pixels y, struct pixels x, size_t count, size_t channels,
                 const struct affine *a)
{
    size_t c = 0;
    for (; c + 4 * LANES <= channels; c += 4 * LANES)
        affine_vectors(4, y, x, count, c, a);
    for (; c + LANES <= channels; c += LANES)
        affine_vectors(1, y, x, count, c, a);
    /* One by one: masked stores are slow on AMD, and grey images have only this part. */
    for (float low = a->low; c < channels; c++) {
        float scale = a->scale ? a->scale[c] : 1, shift = a->scale ? a->shift[c] : 0;
        for (size_t i = 0; i < count; i++) {
            float v = x.data[i * x.stride + c] * scale + shift;
            y.data[i * y.stride + c] = low > v ? low : v;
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
