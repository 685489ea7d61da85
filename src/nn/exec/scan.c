#include "nn/exec/scan.h"

#include <string.h>

#include "nn/exec/plan.h"

/* A strip is as high as its band, so this bounds the memory. A 4K screen or a phone's is one band.
 */
enum { MAX_BAND_HEIGHT = 3328 };
/* Rows that are converted together: their pixels stay in cache for the next column. */
enum { CONVERTED_ROWS = 32 };

/* The state of the source and the sink: the rows of the picture that one plan takes. */
struct scan_band {
    const struct scan *scan;
    int64_t top;
    /* Rows of the result: the one that the plan's starts with, and those that are handed over. */
    int64_t result_top, first_row, end_row, whole_height, whole_width;
    struct step source, sink;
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

static void source_run(const struct task *t)
{
    const struct scan_band *band = t->step->state;
    const struct scan *s = band->scan;
    const struct widening widening = widening_of(s);
    struct plane out = view_plane(t->out, 0);
    /* A word reads past its pixel and a quad writes past it, which the last few must not. */
    ptrdiff_t fast_rows = widening.possible ? MIN(s->height - band->top, out.height - 3) : 0;
    for (ptrdiff_t top = 0; top < out.height; top += CONVERTED_ROWS) {
        ptrdiff_t end = MIN(top + CONVERTED_ROWS, out.height);
        prefetch_rows(s, band->top + end, MIN(t->first_column + out.width, s->width) - 1);
        for (ptrdiff_t x = 0; x < out.width; x++) {
            ptrdiff_t column = MIN(t->first_column + x, s->width - 1), y = top;
            const uint8_t *pixels = s->pixels + column * s->pixel_stride;
            if (column + 3 < s->width && top < fast_rows) {
                y = MIN(end, fast_rows);
                widen(plane_pixel(&out, top, x), out.channels,
                      pixels + (band->top + top) * s->row_stride, s->row_stride, y - top, widening);
            }
            for (; y < end; y++) {
                const uint8_t *pixel = pixels + MIN(band->top + y, s->height - 1) * s->row_stride;
                for (int c = 0; c < s->channels; c++)
                    plane_pixel(&out, y, x)[c] =
                        (float)pixel[s->channel_offset[c]] * s->scale[c] + s->shift[c];
            }
        }
    }
}

static void sink_run(const struct task *t)
{
    const struct scan_band *band = t->step->state;
    struct plane in = view_plane(t->in, 0);
    struct scan_tile tile = {
        .whole_height = (int)band->whole_height,
        .whole_width = (int)band->whole_width,
        .channels = (int)in.channels,
        .top = (int)band->first_row,
        .left = (int)t->first_column,
        .height = (int)(band->end_row - band->first_row),
        .width = (int)in.width,
        .data = plane_pixel(&in, band->first_row - band->result_top, 0),
        .y_stride = in.y_stride,
        .x_stride = in.x_stride,
        .channel_stride = t->in->stride[1],
    };
    band->scan->take(band->scan->context, &tile);
}

/* How a value's rows lie on the picture's: each stands for `scale` of them, and follows from no
 * more than `margin` others on either side. */
struct footprint {
    int64_t scale, margin;
};

static bool follows_rows(const struct plan *plan, const struct view *view)
{
    return !view->data &&
           view->stride[2] * view->shape.dim[2] == plan->blocks[view->block].column_floats;
}

/* False if the task's result does not lie evenly on the picture. */
static bool trace_footprint(const struct plan *plan, const struct task *task,
                            struct footprint *prints)
{
    struct footprint *own = &prints[task->out->block];
    for (size_t i = 0; i < task->input_count; i++) {
        const struct view *in = &task->in[i];
        if (!in->type || (in->data && task->op->formula && view_is_uniform(in)))
            continue;
        if (!follows_rows(plan, in))
            return false;
        struct reach reach = task_reach(task, &task->reach_down, i);
        struct footprint from = prints[in->block];
        int64_t scale = from.scale * reach.stride / reach.zoom;
        int64_t rows = MAX(reach.pad, reach.span - reach.stride - reach.pad) + (reach.zoom > 1);
        if (scale * reach.zoom != from.scale * reach.stride || scale > MAX_BAND_HEIGHT ||
            (own->scale && own->scale != scale))
            return false;
        *own = (struct footprint){scale, MAX(own->margin, from.margin + rows * from.scale)};
    }
    return own->scale > 0 && own->margin < MAX_BAND_HEIGHT;
}

/* Whether the picture can be cut into bands that overlap by the result's margin, and start on
 * multiples of `unit` rows. */
static bool can_band(struct plan *plan, struct footprint *result, int64_t *unit)
{
    for (size_t i = 0; i < plan->network->step_count; i++)
        if (op_is(plan->network->steps[i].op, "Shape"))
            return false;
    struct footprint *prints = pool_alloc(&plan->pool, plan->block_count, sizeof *prints);
    if (!prints)
        return false;
    *unit = prints[plan->tasks->task.out->block].scale = 1;
    for (size_t i = 0; i < plan->task_count; i++) {
        const struct task *task = &plan->tasks[i].task;
        if (!trace_footprint(plan, task, prints))
            return false;
        *result = prints[task->out->block];
        for (int64_t before = *unit; *unit % result->scale && *unit < MAX_BAND_HEIGHT;)
            *unit += before;
    }
    return result->margin + *unit <= MAX_BAND_HEIGHT / 4;
}

static int plan_band(struct plan *plan, const struct network *network, struct scan_band *band,
                     int64_t height, struct error *e)
{
    const struct scan *s = band->scan;
    struct tensor input = {
        DTYPE_FLOAT32, {4, {1, s->channels, height, MAX(s->padded_width, s->width)}}, NULL};
    plan_free(plan);
    return plan_make_with(plan, network, &input,
                          (struct plan_options){&band->source, &band->sink, s->part,
                                                MAX(s->parts, 1), .stop = s->stop},
                          e);
}

static int run_bands(struct runner *runner, const struct network *network, struct scan_band *band,
                     struct footprint result, int64_t unit, struct error *e)
{
    int64_t height = MAX(band->scan->padded_height, band->scan->height);
    int64_t margin = (int64_t)round_up(result.margin, unit);
    size_t count = divide_up(height, MAX_BAND_HEIGHT - 2 * margin);
    int64_t step = (int64_t)round_up(divide_up(height, count), unit);
    for (int64_t top = 0; top < height; top += step) {
        /* With the picture's own remainder, every level rounds and pads as it does in the whole. */
        int64_t end = MIN(top + step + margin + height % unit, height);
        band->top = MAX(top - margin, 0);
        band->result_top = band->top / result.scale;
        band->first_row = top / result.scale;
        band->end_row = end == height ? band->whole_height : (top + step) / result.scale;
        if (plan_band(runner_plan(runner), network, band, end - band->top, e) < 0 ||
            runner_run_plan(runner, NULL, e) < 0)
            return -1;
        if (end == height)
            break;
    }
    return 0;
}

static int check_scan(const struct graph *graph, const struct scan *s, struct error *e)
{
    if (graph->input_count != 1 || graph->output_count != 1)
        return fail(e, ERR_BAD_MODEL,
                    "%zu inputs and %zu outputs; a network for pictures has one of each",
                    graph->input_count, graph->output_count);
    if (s->height < 1 || s->width < 1 || s->channels < 1 || s->channels > SCAN_MAX_CHANNELS)
        return fail(e, ERR_BAD_TENSOR, "cannot scan %dx%d pixels of %d channels", s->width,
                    s->height, s->channels);
    if (s->part < 0 || s->part >= MAX(s->parts, 1))
        return fail(e, ERR_BAD_TENSOR, "there is no part %d of %d", s->part, s->parts);
    return 0;
}

int runner_scan(struct runner *runner, const struct network *network, const struct scan *scan,
                struct error *e)
{
    static const struct op source = {.name = "Source", .run = source_run};
    static const struct op sink = {.name = "Sink", .run = sink_run};
    struct scan_band band = {scan, .source = {&source, .state = &band},
                             .sink = {&sink, .state = &band}};
    struct plan *plan = runner_plan(runner);
    int64_t height = MAX(scan->padded_height, scan->height), unit;
    if (check_scan(network->graph, scan, e) < 0 || plan_band(plan, network, &band, height, e) < 0)
        return -1;
    const struct shape *shape = &plan->tasks[plan->task_count - 1].task.out->shape;
    band.end_row = band.whole_height = shape->dim[2];
    band.whole_width = shape->dim[3];

    struct footprint result = {1, 0};
    bool is_one_chain = plan->tasks->chain_length == plan->task_count;
    int status = 0;
    if (is_one_chain && height > MAX_BAND_HEIGHT && can_band(plan, &result, &unit))
        status = run_bands(runner, network, &band, result, unit, e);
    else if (is_one_chain || scan->part == 0)
        status = runner_run_plan(runner, NULL, e);
    return status;
}
