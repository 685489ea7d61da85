#include "nn/kernels/winograd_weights.h"

#include <math.h>

#include "nn/kernels/simd/tile.h"

/* One dimension of the input transform, in place. */
INLINE void transform_in(vf d[WINOGRAD_IN])
{
    const vf two = vf_splat(2), four = vf_splat(4);
    vf even = d[4] - d[2], odd = d[3] - d[1];
    vf even4 = vf_madd(-four, d[2], d[4]), odd4 = vf_madd(-four, d[1], d[3]);
    d[0] = vf_madd(four, d[0] - d[2], even);
    d[5] = vf_madd(-four, odd, d[5] - d[3]);
    d[1] = even4 + odd4;
    d[2] = even4 - odd4;
    d[3] = vf_madd(two, odd, even);
    d[4] = vf_madd(-two, odd, even);
}

/* One dimension of the output transform: six points become the first four. */
INLINE void transform_out(vf m[WINOGRAD_IN])
{
    vf sum1 = m[1] + m[2], difference1 = m[1] - m[2];
    vf sum2 = m[3] + m[4], difference2 = m[3] - m[4];
    m[0] = m[0] + sum1 + sum2;
    m[1] = vf_madd(vf_splat(2), difference2, difference1);
    m[2] = vf_madd(vf_splat(4), sum2, sum1);
    m[3] = vf_madd(vf_splat(8), difference2, difference1 + m[5]);
}

/* Where a tile's rows lie. One outside the input is read from the first row and then cleared. */
struct tile_rows {
    size_t offset[WINOGRAD_IN];
    vi keep[WINOGRAD_IN];
};

/* One vector of a tile's channels, from pixels to points[36][pitch]. */
INLINE void start_vector(bool has_stage, const struct winograd *w, float *points, size_t pitch,
                         const struct tile_rows *rows, ptrdiff_t left, size_t c, size_t n)
{
    const struct affine *stage = &w->before;
    vf scale = has_stage && stage->scale ? vf_load_upto(stage->scale + c, n) : vf_splat(1);
    vf shift = has_stage && stage->scale ? vf_load_upto(stage->shift + c, n) : vf_splat(0);
    vf low = vf_splat(stage->low), half[WINOGRAD_IN][WINOGRAD_IN], d[WINOGRAD_IN];
    for (ptrdiff_t x = 0; x < WINOGRAD_IN; x++) {
        if ((size_t)(left + x) < w->in_width) {
            const float *column = w->in + (left + x) * w->in_x_stride + c;
            UNROLLED
            for (size_t y = 0; y < WINOGRAD_IN; y++) {
                vf v = vf_load_upto(column + rows->offset[y], n);
                v = has_stage ? vf_max(low, vf_madd(v, scale, shift)) : v;
                d[y] = (vf)((vi)v & rows->keep[y]);
            }
            transform_in(d);
        } else {
            UNROLLED
            for (size_t y = 0; y < WINOGRAD_IN; y++)
                d[y] = vf_splat(0);
        }
        UNROLLED
        for (size_t y = 0; y < WINOGRAD_IN; y++)
            half[y][x] = d[y];
    }
    for (size_t y = 0; y < WINOGRAD_IN; y++, points += WINOGRAD_IN * pitch) {
        UNROLLED
        for (size_t x = 0; x < WINOGRAD_IN; x++)
            d[x] = half[y][x];
        transform_in(d);
        UNROLLED
        for (size_t x = 0; x < WINOGRAD_IN; x++)
            vf_store(points + x * pitch + c, d[x]);
    }
}

static void start_tile(const struct winograd *given, float *points, ptrdiff_t top, ptrdiff_t left)
{
    const struct winograd w = *given; /* a copy, which no store can be thought to change */
    size_t channels = w.weights->depth / WINOGRAD_POINTS, pitch = round_up(channels, LANES), c = 0;
    struct tile_rows rows;
    for (ptrdiff_t y = 0; y < WINOGRAD_IN; y++) {
        bool inside = (size_t)(top + y) < w.in_height;
        rows.offset[y] = inside ? (top + y) * w.in_y_stride : 0;
        rows.keep[y] = (vi){0} - (int32_t)inside;
    }
    if (!w.before.scale && w.before.low == -INFINITY)
        for (; c + LANES <= channels; c += LANES)
            start_vector(false, &w, points, pitch, &rows, left, c, LANES);
    for (; c < channels; c += LANES)
        start_vector(true, &w, points, pitch, &rows, left, c, channels - c);
}

/* One point of `rows` tiles, times that point's weights. */
INLINE void multiply_tile(size_t rows, float *products, const float *points, size_t tile_stride,
                          const float *b, size_t depth, struct lookahead *ahead)
{
    const float *a[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        a[r] = points + r * tile_stride;
        PIN(a[r]);
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = vf_splat(0);
    }
    tile_accumulate(sums, rows, TILE_VECTORS, a, 0, b, depth, ahead);
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            vf_store(products + r * WINOGRAD_POINTS * PANEL + v * LANES, sums[r][v]);
    }
}

/* points[tiles][36][inputs] times a panel of the weights gives products[tiles][36][PANEL]. */
static void multiply_points(float *products, const float *points, size_t tiles, const float *b,
                            size_t inputs, struct pixels results)
{
    size_t tile_stride = winograd_tile_stride(inputs, LANES);
    size_t share = divide_up(tiles * WINOGRAD_OUT * WINOGRAD_OUT, WINOGRAD_POINTS);
    struct lookahead ahead = lookahead_from(b, tiles);
    for (size_t point = 0; point < WINOGRAD_POINTS; point++, b += inputs * PANEL) {
        ahead.at = (const char *)(b + 2 * inputs * PANEL);
        /* Meanwhile the results' memory is fetched, or storing them would wait for it. */
        for (size_t i = 0; i < share; i++, results.data += results.stride)
            __builtin_prefetch(results.data + PANEL - 1, 1, 2);
        for (size_t tile = 0, rows; tile < tiles; tile += rows) {
            rows = tile_height(tiles - tile);
            WITH_CONSTANT_ROWS(rows, multiply_tile,
                               products + (tile * WINOGRAD_POINTS + point) * PANEL,
                               points + tile * tile_stride + point * round_up(inputs, LANES),
                               tile_stride, b, inputs, &ahead)
        }
    }
}

/* The part of a tile's results that is stored, and how. */
struct stored {
    size_t height, width, pool_height, pool_width, channels;
};

/* One vector of a tile's channels, from products to pixels. */
INLINE void finish_vector(const struct winograd *w, float *out, const float *products, vf bias,
                          struct stored part)
{
    size_t y_stride = w->out_y_stride, x_stride = w->out_x_stride;
    vf low = vf_splat(w->low), half[WINOGRAD_IN][WINOGRAD_OUT], m[WINOGRAD_IN];
    for (size_t y = 0; y < WINOGRAD_IN; y++, products += WINOGRAD_IN * PANEL) {
        UNROLLED
        for (size_t x = 0; x < WINOGRAD_IN; x++)
            m[x] = vf_load(products + x * PANEL);
        transform_out(m);
        UNROLLED
        for (size_t x = 0; x < WINOGRAD_OUT; x++)
            half[y][x] = m[x];
    }
    for (size_t x = 0; x < part.width; x += part.pool_width, out += x_stride) {
        vf largest[WINOGRAD_OUT] = {low, low, low, low};
        for (size_t dx = 0; dx < part.pool_width; dx++) {
            UNROLLED
            for (size_t y = 0; y < WINOGRAD_IN; y++)
                m[y] = half[y][x + dx];
            m[1] += bias; /* this point reaches all four results once */
            transform_out(m);
            UNROLLED
            for (size_t y = 0; y < WINOGRAD_OUT; y++)
                largest[y] = vf_max(largest[y], m[y]);
        }
        if (part.pool_height == 2) {
            largest[0] = vf_max(largest[0], largest[1]);
            largest[1] = vf_max(largest[2], largest[3]);
        }
        UNROLLED
        for (size_t y = 0; y < WINOGRAD_OUT; y++)
            if (y * part.pool_height < part.height)
                vf_store_upto(out + y * y_stride, largest[y], part.channels);
    }
}

static void finish_tile(const struct winograd *w, const float *products, size_t y, size_t x,
                        size_t first)
{
    const struct stored whole = {WINOGRAD_OUT, WINOGRAD_OUT, 1, 1, LANES};
    struct stored part = {MIN(WINOGRAD_OUT, w->height - y), MIN(WINOGRAD_OUT, w->width - x),
                          w->pool_height, w->pool_width, 0};
    float *out = w->out + (y >> (part.pool_height - 1)) * w->out_y_stride +
                 (x >> (part.pool_width - 1)) * w->out_x_stride;
    bool is_whole =
        part.height + part.width == 2 * WINOGRAD_OUT && part.pool_height * part.pool_width == 1;
    for (size_t c = first; c < MIN(first + PANEL, w->weights->columns); c += LANES) {
        part.channels = w->weights->columns - c;
        vf bias = vf_load_upto(w->bias + c, part.channels);
        if (is_whole && part.channels >= LANES)
            finish_vector(w, out + c, products + c - first, bias, whole);
        else
            finish_vector(w, out + c, products + c - first, bias, part);
    }
}

void ISA(winograd)(const struct winograd *w)
{
    size_t inputs = w->weights->depth / WINOGRAD_POINTS;
    size_t tile_stride = winograd_tile_stride(inputs, LANES), tiles = 0;
    for (size_t x = 0; x < w->width; x += WINOGRAD_OUT)
        for (size_t y = 0; y < w->height; y += WINOGRAD_OUT)
            start_tile(w, w->scratch + tiles++ * tile_stride, w->top + (ptrdiff_t)y,
                       w->left + (ptrdiff_t)x);

    /* A panel at a time, so that the products are still in cache when they are finished. */
    for (size_t first = 0; first < w->weights->columns; first += PANEL) {
        float *products = w->scratch + tiles * tile_stride;
        multiply_points(products, w->scratch, tiles, w->weights->data + first * w->weights->depth,
                        inputs, (struct pixels){w->out + first, w->out_y_stride});
        for (size_t x = 0; x < w->width; x += WINOGRAD_OUT)
            for (size_t y = 0; y < w->height;
                 y += WINOGRAD_OUT, products += WINOGRAD_POINTS * PANEL)
                finish_tile(w, products, y, x, first);
    }
}
