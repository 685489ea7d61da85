/* Kernels in which each channel keeps to itself. */
#include <math.h>

#include "nn/kernels/simd/vec.h"

enum { PACKED_CHANNELS = 3 };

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

/* Adjacent pixels of a few channels, as a picture has: so many of them as there are lanes fill
 * whole vectors. Returns how many pixels it did. */
static size_t affine_packed(float *y, const float *x, size_t count, size_t channels,
                            const struct affine *a)
{
    vf scale[PACKED_CHANNELS], shift[PACKED_CHANNELS], low = vf_splat(a->low);
    for (size_t i = 0, c = 0; i < channels * LANES; i++, c = c + 1 < channels ? c + 1 : 0) {
        scale[i / LANES][i % LANES] = a->scale ? a->scale[c] : 1;
        shift[i / LANES][i % LANES] = a->scale ? a->shift[c] : 0;
    }
    for (size_t i = 0; i < count / LANES; i++)
        for (size_t v = 0; v < channels; v++, x += LANES, y += LANES)
            vf_store(y, vf_max(low, vf_madd(vf_load(x), scale[v], shift[v])));
    return count / LANES * LANES;
}

void ISA(affine)(struct pixels y, struct pixels x, size_t count, size_t channels,
                 const struct affine *a)
{
    size_t c = 0;
    if (channels <= PACKED_CHANNELS && count >= 4 * LANES && y.stride == channels &&
        x.stride == channels) {
        size_t done = affine_packed(y.data, x.data, count, channels, a);
        y.data += done * channels;
        x.data += done * channels;
        count -= done;
    }
    for (; c + 4 * LANES <= channels; c += 4 * LANES)
        affine_vectors(4, y, x, count, c, a);
    for (; c + LANES <= channels; c += LANES)
        affine_vectors(1, y, x, count, c, a);
    if (c > 0 && c < channels && y.data != x.data) { /* a last vector that overlaps the others */
        affine_vectors(1, y, x, count, channels - LANES, a);
        return;
    }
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
