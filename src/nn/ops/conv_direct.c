/* A convolution as a product over its windows, a block of columns at a time. The block's input is
 * first staged: copied with its input stage applied and zeros around it, so that the product need
 * not know of edges. */
#include <math.h>
#include <string.h>

#include "nn/ops/conv.h"

/* Enough to pay for streaming the weights once, and few enough to stay in cache. */
enum { BLOCK_PIXELS = 96 };

struct work {
    const struct task *task;
    const struct conv *conv;
    const struct fusion *fusion;
    size_t height, width; /* of the result before pooling */
    size_t block_width;
    bool stages;
    struct plane staged; /* for a whole block */
    /* The parts of the scratch, in floats. */
    size_t staged_size, offsets_size, results_size;
    struct windows windows;
};

static bool has_input_stage(const struct fusion *fusion)
{
    return fusion->before.scale || fusion->before.low > -INFINITY;
}

static bool may_pad(const struct window *w)
{
    return w->auto_pad != PAD_AS_GIVEN || w->y.pad_before || w->y.pad_after || w->x.pad_before ||
           w->x.pad_after;
}

static bool pools(const struct fusion *fusion)
{
    return fusion->pool_height * fusion->pool_width > 1;
}

/* How much input `count` results need along an axis. */
static size_t input_extent(const struct window_axis *axis, size_t count)
{
    return (count - 1) * axis->stride + window_span(axis);
}

static struct work size_work(const struct task *t, bool for_any_strip)
{
    const struct conv *conv = t->step->state;
    const struct fusion *fusion = &t->step->fusion;
    struct plane out = view_plane(t->out, 0);
    struct work w = {t, conv, fusion, out.height * fusion->pool_height,
                     .width = out.width * fusion->pool_width};
    struct conv_blocks blocks =
        conv_cut(out.width, divide_up(BLOCK_PIXELS, w.height * fusion->pool_width));
    w.block_width = (for_any_strip ? blocks.most : blocks.size) * fusion->pool_width;

    size_t lanes = t->kernels->lanes;
    size_t pitch = conv->inputs < lanes ? conv->inputs : round_up(conv->inputs, lanes);
    size_t staged_height = input_extent(&conv->window.y, w.height);
    w.stages = has_input_stage(fusion) || may_pad(&conv->window);
    w.staged = (struct plane){
        .height = (ptrdiff_t)staged_height,
        .width = (ptrdiff_t)input_extent(&conv->window.x, w.block_width),
        .y_stride = (ptrdiff_t)pitch,
        .x_stride = (ptrdiff_t)MIN(staged_height * pitch, (size_t)MAX_ELEMENTS + 1),
    };
    size_t pixels = w.height * w.block_width, line = CACHE_LINE / sizeof(float);
    w.staged_size = w.stages ? round_up(w.staged.x_stride * w.staged.width, line) : 0;
    w.offsets_size = round_up(pixels + conv->window.y.size * conv->window.x.size, line);
    w.results_size = pools(fusion) ? pixels * conv->outputs : 0;
    return w;
}

void conv_direct_size(struct task *t)
{
    struct work w = size_work(t, true);
    t->scratch_floats = w.staged_size + w.offsets_size + w.results_size;
}

/* Lays out the windows of a block, in an image with the strides of `source`. */
static void find_windows(struct work *w, const struct plane *source)
{
    const struct window *window = &w->conv->window;
    uint32_t *offset = (uint32_t *)(w->task->scratch + w->staged_size);
    size_t channels = w->conv->inputs / w->conv->groups, height = window->y.size;
    w->windows = (struct windows){.rows = offset, .tap_depth = channels};
    for (size_t x = 0; x < w->block_width; x++)
        for (size_t y = 0; y < w->height; y++)
            *offset++ = (uint32_t)(y * window->y.stride * source->y_stride +
                                   x * window->x.stride * source->x_stride);

    /* Where a window's column is one run of memory, it is one tap. */
    if (w->conv->method == CONV_DIRECT &&
        (size_t)(source->y_stride * window->y.dilation) == channels) {
        w->windows.tap_depth *= height;
        height = 1;
    }
    w->windows.taps = offset;
    w->windows.tap_count = height * window->x.size;
    for (int64_t x = 0; x < window->x.size; x++)
        for (size_t y = 0; y < height; y++)
            *offset++ = (uint32_t)(y * window->y.dilation * source->y_stride +
                                   x * window->x.dilation * source->x_stride);
}

/* Stages `count` columns from `first`. The rows above and below the image are zero already. */
static void stage(const struct work *w, const struct plane *in, ptrdiff_t first, size_t count)
{
    const struct plane *to = &w->staged;
    ptrdiff_t top = w->task->pad_top, rows = MIN(in->height, to->height - top);
    for (ptrdiff_t x = 0; x < (ptrdiff_t)count && rows > 0; x++) {
        if (first + x < 0 || first + x >= in->width)
            memset(plane_pixel(to, 0, x), 0, to->x_stride * sizeof(float));
        else
            w->task->kernels->affine((struct pixels){plane_pixel(to, top, x), to->y_stride},
                                     (struct pixels){plane_pixel(in, 0, first + x), in->y_stride},
                                     rows, in->channels, &w->fusion->before);
    }
}

static void multiply(const struct work *w, struct pixels results, const float *source, size_t width)
{
    const struct conv *conv = w->conv;
    struct gemm g = {
        .rows = w->height * width,
        .a = source,
        .windows = &w->windows,
        .b = conv->weights,
        .bias = conv->bias,
        .low = w->fusion->after.low,
        .c = results.data,
        .c_stride = results.stride,
    };
    if (conv->method == CONV_DEPTHWISE) {
        w->task->kernels->depthwise(&g);
        return;
    }
    for (size_t group = 0; group < conv->groups; group++, g.b++) {
        w->task->kernels->gemm(&g);
        g.a += conv->inputs / conv->groups;
        g.bias += g.b->columns;
        g.c += g.b->columns;
    }
}

static void convolve_block(const struct work *w, const struct plane *out, const float *source,
                           size_t width)
{
    if (!pools(w->fusion)) {
        multiply(w, (struct pixels){out->data, out->y_stride}, source, width);
        return;
    }
    struct pixels results = {w->task->scratch + w->staged_size + w->offsets_size, out->channels};
    multiply(w, results, source, width);
    struct pooling pooling = {
        .count = out->height,
        .channels = out->channels,
        .height = w->fusion->pool_height,
        .width = w->fusion->pool_width,
        .y_stride = results.stride,
        .x_stride = w->height * results.stride,
        .window_stride = w->fusion->pool_height * results.stride,
    };
    for (size_t x = 0; x < width / pooling.width; x++) {
        pooling.in = results.data + x * pooling.width * pooling.x_stride;
        pooling.out = (struct pixels){plane_pixel(out, 0, (ptrdiff_t)x), out->y_stride};
        w->task->kernels->pool(&pooling);
    }
}

static void convolve_plane(const struct work *w, struct plane out, const struct plane *in)
{
    const struct window_axis *across = &w->conv->window.x;
    for (size_t x = 0; x < w->width; x += w->block_width) {
        size_t width = MIN(w->block_width, w->width - x);
        ptrdiff_t first = (ptrdiff_t)x * across->stride - w->task->reach.pad;
        if (w->stages)
            stage(w, in, first, input_extent(across, width));
        convolve_block(w, &out, w->stages ? w->staged.data : plane_pixel(in, 0, first), width);
        out.data += width / w->fusion->pool_width * out.x_stride;
    }
}

void conv_direct_run(const struct task *t)
{
    struct work w = size_work(t, false);
    struct plane in = view_plane(t->in, 0);
    w.staged.data = t->scratch;
    if (may_pad(&w.conv->window))
        memset(w.staged.data, 0, w.staged_size * sizeof(float));
    find_windows(&w, w.stages ? &w.staged : &in);
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++) {
        in = view_plane(t->in, item);
        convolve_plane(&w, view_plane(t->out, item), &in);
    }
}
