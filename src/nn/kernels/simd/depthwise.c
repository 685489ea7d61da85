/* A run of results down a column stays in registers, so that each pixel is loaded once for all the
 * windows of the run that hold it. */
#include "nn/kernels/simd/vec.h"

enum { LONG_RUN = 6, SHORT_RUN = 3, MAX_SIZE = 7 };

/* A vector of channels of `rows` results from row `y`. */
INLINE void convolve_run(size_t rows, size_t size, size_t stride, const struct depthwise *d,
                         size_t y, size_t c, const float *weights)
{
    ptrdiff_t top = d->top + (ptrdiff_t)(y * stride), y_stride = (ptrdiff_t)d->in_y_stride;
    size_t panel = d->weights->panel, in_height = d->in_height;
    vf sums[LONG_RUN], taps[MAX_SIZE];
    UNROLLED
    for (size_t r = 0; r < rows; r++)
        sums[r] = vf_load(d->bias + c);
    const float *column = d->in + c;
    for (size_t x = 0; x < d->tap_count; x++, column += d->in_x_stride) {
        UNROLLED
        for (size_t k = 0; k < size; k++, weights += panel)
            taps[k] = vf_load(weights);
        ptrdiff_t offset = top * y_stride;
        PIN(offset);
#pragma GCC unroll 32
        for (size_t i = 0; i < (rows - 1) * stride + size; i++, offset += y_stride) {
            if (__builtin_expect((size_t)top + i >= in_height, 0))
                continue;
            vf v = vf_load(column + offset);
            UNROLLED
            for (size_t r = 0; r < rows; r++)
                if (i - r * stride < size)
                    sums[r] = vf_madd(v, taps[i - r * stride], sums[r]);
        }
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++)
        vf_store(d->out.data + (y + r) * d->out.stride + c, vf_max(vf_splat(d->low), sums[r]));
}

/* Any window, and the channels that fill no vector. */
static void convolve_pixel(const struct depthwise *d, size_t y, size_t c, const float *weights)
{
    size_t n = d->weights->columns - c;
    vf sum = vf_load_upto(d->bias + c, n);
    for (size_t x = 0; x < d->tap_count; x++) {
        size_t row = (size_t)d->top + y * d->stride;
        for (size_t k = 0; k < d->size; k++, row += d->dilation, weights += d->weights->panel)
            if (row < d->in_height)
                sum =
                    vf_madd(vf_load_upto(d->in + x * d->in_x_stride + row * d->in_y_stride + c, n),
                            vf_load_upto(weights, n), sum);
    }
    vf_store_upto(d->out.data + y * d->out.stride + c, vf_max(vf_splat(d->low), sum), n);
}

/* The weights of the vector of channels at `c`, from the first tap that counts. */
INLINE const float *weights_at(const struct depthwise *d, size_t c)
{
    const struct matrix *m = d->weights;
    size_t first = m->panel == PANEL ? c / PANEL * PANEL : 0; /* else the rows are plain */
    return m->data + first * m->depth + c - first + d->first_tap * d->size * m->panel;
}

/* Returns how many channels it did. The last run may overlap the one before. */
INLINE size_t convolve_runs(size_t rows, size_t size, size_t stride, const struct depthwise *given)
{
    const struct depthwise d = *given; /* a copy, which no store can be thought to change */
    size_t channels = d.weights->columns / LANES * LANES;
    for (size_t y = 0; y < d.height; y += rows)
        for (size_t c = 0; c < channels; c += LANES)
            convolve_run(rows, size, stride, &d, MIN(y, d.height - rows), c, weights_at(&d, c));
    return channels;
}

#define WINDOW_CASE(window_size, window_stride)                                           \
    if (d->size == (window_size) && d->stride == (window_stride))                         \
    return d->height >= LONG_RUN ? convolve_runs(LONG_RUN, window_size, window_stride, d) \
                                 : convolve_runs(SHORT_RUN, window_size, window_stride, d)

static size_t convolve_common_window(const struct depthwise *d)
{
    if (d->dilation != 1 || d->height < SHORT_RUN)
        return 0;
    WINDOW_CASE(2, 2);
    WINDOW_CASE(3, 1);
    WINDOW_CASE(3, 2);
    WINDOW_CASE(5, 1);
    WINDOW_CASE(5, 2);
    WINDOW_CASE(7, 1);
    return 0;
}

void ISA(depthwise)(const struct depthwise *d)
{
    for (size_t c = convolve_common_window(d); c < d->weights->columns; c += LANES)
        for (size_t y = 0; y < d->height; y++)
            convolve_pixel(d, y, c, weights_at(d, c));
}
