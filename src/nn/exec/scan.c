#include "nn/exec/scan.h"

#include <string.h>

#include "nn/exec/reach.h"

/* A strip is as high as its band, so this bounds the memory. A 4K screen or a phone's is one band.
 */
enum { MAX_BAND_HEIGHT = 3328 };
/* Rows that are converted together: their pixels stay in cache for the next column. */
enum { CONVERTED_ROWS = 32, PREFETCHED_COLUMNS = CACHE_LINE / SCAN_MAX_CHANNELS };

/* The state of the source and the sink. */
struct scan_ends {
    const struct scan *scan;
    struct interval wanted[2];
    int64_t whole[2]; /* the result's height and width */
    struct step source, sink;
    uint8_t rounded[SCAN_MAX_CHANNELS][256 + BYTE_SLACK]; /* for an input of bytes */
    bool is_plain_copy; /* that input is three channels, as they are */
};

typedef float quad __attribute__((vector_size(16)));
typedef int32_t quad_of_ints __attribute__((vector_size(16)));

/* A pixel becomes floats in one go: each lane masks its byte out of the same word. */
struct widening {
    bool possible;
    quad_of_ints mask;
    quad scale, shift;
};

static struct widening widening_of(const struct scan *s)
{
    struct widening w = {.possible = s->pixel_stride > 0};
    for (int c = 0; c < s->channels; c++) {
        int offset = s->channel_offset[c];
        w.possible &= offset >= 0 && offset < 3;
        if (!w.possible)
            break;
        w.mask[c] = 0xFF << 8 * offset;
        w.scale[c] = s->scale[c] / (float)(1 << 8 * offset);
        w.shift[c] = s->shift[c];
    }
    return w;
}

static void widen(float *to, ptrdiff_t channels, const uint8_t *from, ptrdiff_t row_stride,
                  ptrdiff_t count, struct widening w)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        int32_t word;
        memcpy(&word, from + i * row_stride, sizeof word);
        quad values = __builtin_convertvector(word & w.mask, quad) * w.scale + w.shift;
        memcpy(to + i * channels, &values, sizeof values);
    }
}

/* A strip takes a few bytes of each row, too far apart for the CPU to foresee. */
static inline __attribute__((always_inline)) void prefetch_rows(const struct scan *s, ptrdiff_t top,
                                                                ptrdiff_t column)
{
    for (ptrdiff_t y = top; y < MIN(top + CONVERTED_ROWS, s->height); y++)
        __builtin_prefetch(s->pixels + y * s->row_stride + column * s->pixel_stride);
}

/* Some rows of one column of the input. Past the picture, its last row and column are repeated. */
static void convert_to_floats(const struct scan *s, const struct widening *widening, float *to,
                              ptrdiff_t column, ptrdiff_t y, ptrdiff_t end)
{
    const uint8_t *pixels = s->pixels + column * s->pixel_stride;
    /* A word reads past its pixel and a quad writes past it, which the last few must not. */
    const ptrdiff_t fast = MIN(s->height, end - 3 / s->channels) - y;
    if (widening->possible && column + 3 < s->width && fast > 0) {
        widen(to, s->channels, pixels + y * s->row_stride, s->row_stride, fast, *widening);
        to += fast * s->channels;
        y += fast;
    }
    for (; y < end; y++) {
        const uint8_t *pixel = pixels + MIN(y, s->height - 1) * s->row_stride;
        for (int c = 0; c < s->channels; c++)
            *to++ = (float)pixel[s->channel_offset[c]] * s->scale[c] + s->shift[c];
    }
}

static void convert_to_bytes(const struct scan_ends *ends, uint8_t *to, ptrdiff_t column,
                             ptrdiff_t top, ptrdiff_t end)
{
    const struct scan *s = ends->scan;
    const uint8_t *pixels = s->pixels + column * s->pixel_stride;
    const ptrdiff_t stride = s->row_stride, last = s->height - 1;
    ptrdiff_t y = top;
    /* A word reads and writes past its pixel, which the last must not. */
    if (ends->is_plain_copy && column + 1 < s->width) {
#pragma GCC unroll 4
        for (const ptrdiff_t fast = MIN(end - 1, last); y < fast; y++, to += 3)
            memcpy(to, pixels + y * stride, sizeof(uint32_t));
    }
    if (s->channels == 3) {
        const int first = s->channel_offset[0], second = s->channel_offset[1];
        for (const int third = s->channel_offset[2]; y < end; y++, to += 3) {
            const uint8_t *pixel = pixels + MIN(y, last) * stride;
            to[0] = ends->rounded[0][pixel[first]];
            to[1] = ends->rounded[1][pixel[second]];
            to[2] = ends->rounded[2][pixel[third]];
        }
    }
    for (; y < end; y++)
        for (int c = 0; c < s->channels; c++)
            *to++ = ends->rounded[c][pixels[MIN(y, last) * stride + s->channel_offset[c]]];
}

static void source_run(const struct task *t)
{
    const struct scan_ends *ends = t->step->state;
    const struct scan *s = ends->scan;
    const struct widening widening = widening_of(s);
    const struct plane out = view_plane(t->out, 0);
    const ptrdiff_t left = t->first_column, bottom = t->first_row + out.height;
    for (ptrdiff_t top = t->first_row; top < bottom; top += CONVERTED_ROWS) {
        const ptrdiff_t end = MIN(top + CONVERTED_ROWS, bottom);
        for (ptrdiff_t x = 0; x < out.width; x++) {
            const ptrdiff_t column = MIN(left + x, s->width - 1);
            void *to = view_pixel(t->out, 0, top - t->first_row, x);
            if (x % PREFETCHED_COLUMNS == 0 || x == out.width - 1)
                prefetch_rows(s, end, column);
            if (t->out->type == DTYPE_UINT8)
                convert_to_bytes(ends, to, column, top, end);
            else
                convert_to_floats(s, &widening, to, column, top, end);
        }
    }
}

static void sink_run(const struct task *t)
{
    const struct scan_ends *ends = t->step->state;
    const struct plane in = view_plane(t->in, 0);
    const int64_t top = MAX(t->first_row, ends->wanted[DOWN].first);
    const int64_t left = MAX(t->first_column, ends->wanted[ACROSS].first);
    struct scan_tile tile = {
        .whole_height = (int)ends->whole[DOWN],
        .whole_width = (int)ends->whole[ACROSS],
        .channels = (int)in.channels,
        .top = (int)top,
        .left = (int)left,
        .height = (int)(MIN(t->first_row + in.height, ends->wanted[DOWN].end) - top),
        .width = (int)(MIN(t->first_column + in.width, ends->wanted[ACROSS].end) - left),
        .y_stride = in.y_stride,
        .x_stride = in.x_stride,
        .channel_stride = t->in->stride[1],
    };
    if (tile.height <= 0 || tile.width <= 0)
        return;
    tile.data = plane_pixel(&in, top - t->first_row, left - t->first_column);
    ends->scan->take(ends->scan->context, &tile);
}

static struct interval interval_of(struct scan_span span)
{
    return (struct interval){span.first, span.end ? span.end : MAX_ELEMENTS};
}

static int open_ends(struct scan_ends *ends, const struct network *network, const struct scan *s,
                     struct error *e)
{
    static const struct op source = {.name = "Source", .run = source_run};
    static const struct op sink = {.name = "Sink", .run = sink_run};
    const struct graph *graph = network->graph;
    if (graph->input_count != 1 || graph->output_count != 1)
        return fail(e, ERR_BAD_MODEL,
                    "%zu inputs and %zu outputs; a network for pictures has one of each",
                    graph->input_count, graph->output_count);
    if (s->height < 1 || s->width < 1 || s->channels < 1 || s->channels > SCAN_MAX_CHANNELS)
        return fail(e, ERR_BAD_TENSOR, "cannot scan %dx%d pixels of %d channels", s->width,
                    s->height, s->channels);
    *ends = (struct scan_ends){s,
                               {interval_of(s->rows), interval_of(s->columns)},
                               .source = {&source, .state = ends},
                               .sink = {&sink, .state = ends}};
    const struct rounding_rule *rule = input_rounding(network);
    ends->is_plain_copy = rule && s->channels == 3 && s->pixel_stride >= 3;
    for (int c = 0; rule && c < s->channels; c++) {
        float values[256];
        for (int i = 0; i < 256; i++)
            values[i] = (float)i * s->scale[c] + s->shift[c];
        network->bytes->quantize(ends->rounded[c], (struct pixels){values, 1}, 256, 1, *rule);
        for (int i = 0; i < 256; i++)
            ends->is_plain_copy &= ends->rounded[c][i] == i && s->channel_offset[c] == c;
    }
    return 0;
}

static int64_t input_height(const struct scan *s)
{
    return MAX(s->padded_height, s->height);
}

static int plan_scan(struct plan *plan, const struct network *network, struct scan_ends *ends,
                     struct error *e)
{
    const struct scan *s = ends->scan;
    const struct tensor input = {
        DTYPE_FLOAT32,
        {4, {1, s->channels, input_height(s), MAX(s->padded_width, s->width)}},
        NULL};
    const struct plan_options options = {
        &ends->source, &ends->sink, {ends->wanted[DOWN], ends->wanted[ACROSS]}, .stop = s->stop};
    plan_free(plan);
    if (plan_make_with(plan, network, &input, options, e) < 0)
        return -1;
    for (enum way along = DOWN; along <= ACROSS; along++)
        ends->whole[along] = length_along(plan->tasks[plan->task_count - 1].task.out, along);
    return 0;
}

int runner_scan(struct runner *runner, const struct network *network, const struct scan *scan,
                struct error *e)
{
    struct plan *plan = runner_plan(runner);
    struct scan_ends ends;
    if (open_ends(&ends, network, scan, e) < 0 || plan_scan(plan, network, &ends, e) < 0)
        return -1;
    const struct interval rows = interval_inside(ends.wanted[DOWN], ends.whole[DOWN]);
    const int64_t count = rows.end - rows.first;
    const int64_t bands =
        (int64_t)divide_up(count * input_height(scan) / ends.whole[DOWN], MAX_BAND_HEIGHT);
    if (bands < 2 || !can_cut_scan(plan))
        return runner_run_plan(runner, NULL, e);
    for (int64_t band = 0; band < bands; band++) {
        ends.wanted[DOWN] = (struct interval){rows.first + count * band / bands,
                                              rows.first + count * (band + 1) / bands};
        if (plan_scan(plan, network, &ends, e) < 0 || runner_run_plan(runner, NULL, e) < 0)
            return -1;
    }
    return 0;
}

/* `length` is the picture's, whose padding repeats its end. */
static struct scan_span *find_spans(struct plan *plan, enum way along, int length, int few,
                                    int count, bool is_local)
{
    struct scan_span *spans = pool_alloc(&plan->pool, count, sizeof *spans);
    for (int64_t i = 0; spans && i < count; i++) {
        struct interval source = {0, length};
        if (is_local) {
            trace_back(plan, along, (struct interval){i * few, (i + 1) * few});
            source = plan->tasks->made[along];
        }
        spans[i] =
            (struct scan_span){(int)MIN(source.first, length - 1), (int)MIN(source.end, length)};
    }
    return spans;
}

int runner_find_sources(struct runner *runner, const struct network *network,
                        const struct scan *scan, int few, struct scan_sources *out, struct error *e)
{
    struct plan *plan = runner_plan(runner);
    struct scan_ends ends;
    if (open_ends(&ends, network, scan, e) < 0)
        return -1;
    ends.wanted[DOWN] = ends.wanted[ACROSS] = (struct interval){0, 1}; /* the quickest to plan */
    if (plan_scan(plan, network, &ends, e) < 0)
        return -1;
    /* OpenBLAS, which has no panels, adds in an order that depends on a product's size. */
    out->is_local = can_cut_scan(plan) && network->kernels->panel > 0;
    out->row_count = (int)divide_up(ends.whole[DOWN], few);
    out->column_count = (int)divide_up(ends.whole[ACROSS], few);
    out->rows = find_spans(plan, DOWN, scan->height, few, out->row_count, out->is_local);
    out->columns = find_spans(plan, ACROSS, scan->width, few, out->column_count, out->is_local);
    return out->rows && out->columns ? 0 : fail_no_memory(e);
}
