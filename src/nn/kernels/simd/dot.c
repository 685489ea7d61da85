#include "nn/kernels/simd/dot.h"

#include "nn/kernels/simd/curves.h"

INLINE void store_rounded(uint8_t *to, vf v, struct rounding_rule rule)
{
    v = vf_madd(v, vf_splat(rule.scale), vf_splat(rule.shift + 0.5F));
    vi_store_bytes(to, __builtin_convertvector(vf_clamp(v, vf_splat(0), vf_splat(DOT_TOP)), vi));
}

static void quantize(uint8_t *to, struct pixels x, size_t count, size_t channels,
                     struct rounding_rule rule)
{
    if (x.stride == channels) {
        channels *= count;
        count = 1;
    }
    for (size_t i = 0; i < count; i++, to += channels, x.data += x.stride)
        for (size_t c = 0; c < channels; c += LANES)
            store_rounded(to + c, vf_load_upto(x.data + c, channels - c), rule);
}

/* The pixels of a block that are computed, and those that are copied: by their offsets. */
struct pixel_lists {
    size_t count, copy_count;
    uint32_t in[BYTE_MAX_PIXELS + DOT_ROWS], out[BYTE_MAX_PIXELS + DOT_ROWS];
    uint32_t copy_to[BYTE_MAX_PIXELS], copy_from[BYTE_MAX_PIXELS];
};

/* Goes down a column of windows, comparing their bytes with those `back` before them. Each byte is
 * compared once, in whole vectors, so a repeat right beside something else may be missed. */
struct comparison {
    size_t back, compared, last_difference; /* the last two are ends, as offsets */
};

INLINE bool repeats(const struct byte_product *p, struct comparison *c, size_t window)
{
    for (c->compared = MAX(c->compared, window); c->compared < window + p->tap_depth;
         c->compared += sizeof(vi)) {
        vi differences = {0};
        const uint8_t *a = p->a + c->compared;
        for (size_t tap = 0; tap < p->tap_count; tap++, a += p->tap_step)
            differences |= vi_load(a) ^ vi_load(a - c->back);
        c->last_difference = vi_any(differences) ? c->compared + sizeof(vi) : c->last_difference;
    }
    return c->last_difference <= window;
}

static void list_pixels(const struct byte_product *given, struct pixel_lists *lists)
{
    const struct byte_product p = *given; /* a copy, which no store can be thought to change */
    size_t count = 0, copy_count = 0;
    for (size_t x = 0; x < p.width; x++) {
        struct comparison above = {.back = p.y_step}, left = {.back = p.x_step};
        size_t in = x * p.x_step, out = x * p.out_x_stride, source = 0;
        for (size_t y = 0; y < p.height; y++, in += p.y_step, out += p.out_y_stride) {
            if (p.skipped && p.skipped[y])
                continue;
            /* A run of repeats has one source, so that no copy waits for the one before. */
            if (!p.copy_repeats || y == 0 || !repeats(&p, &above, in))
                source =
                    p.copy_repeats && x > 0 && repeats(&p, &left, in) ? out - p.out_x_stride : out;
            if (source != out) {
                lists->copy_to[copy_count] = (uint32_t)out;
                lists->copy_from[copy_count++] = (uint32_t)source;
            } else {
                lists->in[count] = (uint32_t)in;
                lists->out[count++] = (uint32_t)out;
            }
        }
    }
    /* The last tile is filled up with a pixel that it has anyway. */
    for (; count % DOT_ROWS; count++) {
        lists->in[count] = lists->in[count - 1];
        lists->out[count] = lists->out[count - 1];
    }
    lists->count = count;
    lists->copy_count = copy_count;
}

INLINE void end_span(vi sums[DOT_ROWS][TILE_VECTORS], vi span[DOT_ROWS][TILE_VECTORS],
                     size_t vectors)
{
    if (DOT_SPAN)
        PIN(sums); /* to memory, which leaves the registers to the span */
    UNROLLED
    for (size_t i = 0; i < DOT_ROWS * vectors; i++) {
        sums[i / vectors][i % vectors] += vi_widen(span[i / vectors][i % vectors]);
        span[i / vectors][i % vectors] = (vi){0};
    }
}

INLINE void add_taps(vi sums[DOT_ROWS][TILE_VECTORS], size_t vectors, const struct byte_product *p,
                     const uint32_t *in, const int8_t *b)
{
    const uint8_t *a[DOT_ROWS];
    UNROLLED
    for (size_t r = 0; r < DOT_ROWS; r++) {
        a[r] = p->a + in[r];
        PIN(a[r]);
    }
    vi span[DOT_ROWS][TILE_VECTORS] = {0};
    size_t groups = 0;
    for (size_t tap = 0; tap < p->tap_count; tap++) {
        for (size_t k = tap * p->tap_step, end = k + p->tap_depth; k < end;
             k += BYTE_GROUP, b += PANEL * BYTE_GROUP) {
            vi weights[TILE_VECTORS];
            UNROLLED
            for (size_t v = 0; v < vectors; v++)
                weights[v] = vi_load(b + v * sizeof(vi));
            UNROLLED
            for (size_t r = 0; r < DOT_ROWS; r++) {
                vi x = vi_splat_group(a[r] + k);
                UNROLLED
                for (size_t v = 0; v < vectors; v++)
                    span[r][v] = vi_dot(span[r][v], x, weights[v]);
            }
            if (DOT_SPAN && ++groups == DOT_SPAN) {
                end_span(sums, span, vectors);
                groups = 0;
            }
        }
    }
    if (!DOT_SPAN || groups)
        end_span(sums, span, vectors);
}

/* `columns` are those that are left, or a constant if they fill the vectors. */
INLINE void multiply_panel(size_t vectors, size_t columns, const struct byte_product *p,
                           const struct pixel_lists *lists, size_t first)
{
    const struct byte_matrix *b = p->b;
    vf unit[TILE_VECTORS], start[TILE_VECTORS], low = vf_splat(p->low);
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        size_t n = columns > v * LANES ? first + v * LANES : first;
        unit[v] = vf_load_upto(b->units + n, b->columns - n) * p->scale.unit;
        start[v] = vf_madd(vf_load_upto(b->sums + n, b->columns - n) * -p->scale.zero, unit[v],
                           vf_load_upto(p->bias + n, b->columns - n));
    }
    void *out = p->out;
    const bool rounds = p->rounded;
    const struct rounding_rule rule = rounds ? *p->rounded : (struct rounding_rule){0};
    for (size_t row = 0; row < lists->count; row += DOT_ROWS) {
        vi sums[DOT_ROWS][TILE_VECTORS];
        UNROLLED
        for (size_t i = 0; i < DOT_ROWS * vectors; i++)
            sums[i / vectors][i % vectors] = (vi){0};
        add_taps(sums, vectors, p, lists->in + row, b->data + first * b->depth);
        UNROLLED
        for (size_t i = 0; i < DOT_ROWS * vectors; i++) {
            size_t r = i / vectors, v = i % vectors;
            vf y = vf_max(low, vf_madd(__builtin_convertvector(sums[r][v], vf), unit[v], start[v]));
            const size_t at = lists->out[row + r] + first + v * LANES;
            if (v * LANES < columns && rounds)
                store_rounded((uint8_t *)out + at, y, rule);
            else if (v * LANES < columns)
                vf_store_upto((float *)out + at, y, columns - v * LANES);
        }
    }
}

static void copy_repeats(const struct byte_product *p, const struct pixel_lists *lists)
{
    const size_t columns = p->b->columns, count = lists->copy_count;
    uint8_t *bytes = p->out;
    float *floats = p->out;
    if (p->rounded)
        for (size_t i = 0; i < count; i++)
            for (size_t c = 0; c < columns; c += BYTE_RESULT_UNIT)
                memcpy(bytes + lists->copy_to[i] + c, bytes + lists->copy_from[i] + c,
                       BYTE_RESULT_UNIT);
    else
        for (size_t i = 0; i < count; i++)
            for (size_t c = 0; c < columns; c += LANES)
                vf_store_upto(floats + lists->copy_to[i] + c,
                              vf_load_upto(floats + lists->copy_from[i] + c, columns - c),
                              columns - c);
}

static void multiply(const struct byte_product *p)
{
    struct pixel_lists lists;
    size_t columns = p->b->columns;
    list_pixels(p, &lists);
    for (size_t first = 0; first < columns; first += PANEL) {
        if (columns - first >= PANEL)
            multiply_panel(TILE_VECTORS, PANEL, p, &lists, first);
        else if (columns - first > PANEL / 2)
            multiply_panel(TILE_VECTORS, columns - first, p, &lists, first);
        else
            multiply_panel(TILE_VECTORS / 2, columns - first, p, &lists, first);
    }
    copy_repeats(p, &lists);
}

/* Each product is widened by itself, so that none waits for the one before. */
static void multiply_row(float *out, const uint8_t *a, struct byte_scale scale,
                         const struct byte_matrix *b, const float *bias)
{
    const int8_t *weights = b->data;
    for (size_t first = 0; first < b->columns; first += PANEL) {
        vi sums[TILE_VECTORS] = {0};
        for (size_t k = 0; k < b->depth; k += BYTE_GROUP) {
            const vi x = vi_splat_group(a + k);
            UNROLLED
            for (size_t v = 0; v < TILE_VECTORS; v++, weights += sizeof(vi))
                sums[v] += vi_widen(vi_dot((vi){0}, x, vi_load(weights)));
        }
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            const size_t n = first + v * LANES;
            if (n >= b->columns)
                break;
            const size_t left = b->columns - n;
            const vf sum =
                __builtin_convertvector(sums[v], vf) - vf_load_upto(b->sums + n, left) * scale.zero;
            const vf unit = vf_load_upto(b->units + n, left) * scale.unit;
            vf_store_upto(out + n, vf_madd(sum, unit, vf_load_upto(bias + n, left)), left);
        }
    }
}

static float dot_shorts(const float *a, const int16_t *b, size_t n)
{
    vf sums = vf_splat(0);
    for (size_t i = 0; i < n; i += LANES)
        sums = vf_madd(vf_load_upto(a + i, n - i),
                       __builtin_convertvector(vi_load_shorts(b + i), vf), sums);
    return vf_sum(sums);
}

const struct byte_kernels DOT_KERNELS = {DOT_NAME, PANEL,    DOT_SPAN,     DOT_TOP,
                                         quantize, multiply, multiply_row, dot_shorts};
