/* A convolution as a product over its windows, a block of pixels at a time. The block's input is
 * first staged: copied with its input stage applied and zeros around it, so that the product need
 * not know of edges. */
#include <math.h>
#include <string.h>

#include "nn/ops/conv.h"
#include "nn/ops/epilogue.h"

/* Enough to pay for streaming the weights once, and few enough to stay in cache. */
enum { BLOCK_PIXELS = 96 };
/* On a picture, one column of a block has that many; so many columns share their staging. */
enum { PICTURE_BLOCK_COLUMNS = 4 };

struct work {
    const struct task *task;
    const struct conv *conv;
    const struct fusion *fusion;
    size_t height, width; /* of the result before pooling */
    size_t block_height, block_width;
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

static struct work size_work(const struct task *t, bool for_any_strip)
{
    const struct conv *conv = t->step->state;
    const struct fusion *fusion = &t->step->fusion;
    struct plane out = view_plane(t->out, 0);
    struct work w = {t, conv, fusion, out.height * fusion->pool_height,
                     .width = out.width * fusion->pool_width};
    w.block_height =
        conv_cut(out.height, BLOCK_PIXELS / fusion->pool_height).size * fusion->pool_height;
    struct conv_blocks blocks =
        conv_cut(out.width, w.block_height < w.height
                                ? PICTURE_BLOCK_COLUMNS
                                : divide_up(BLOCK_PIXELS, w.height * fusion->pool_width));
    w.block_width = (for_any_strip ? blocks.most : blocks.size) * fusion->pool_width;

    size_t lanes = t->kernels->lanes;
    size_t pitch = conv->inputs < lanes ? conv->inputs : round_up(conv->inputs, lanes);
    size_t staged_height = window_extent(&conv->window.y, w.block_height);
    w.stages = has_input_stage(fusion) || may_pad(&conv->window);
    w.staged = (struct plane){
        .height = (ptrdiff_t)staged_height,
        .width = (ptrdiff_t)window_extent(&conv->window.x, w.block_width),
        .y_stride = (ptrdiff_t)pitch,
        .x_stride = (ptrdiff_t)MIN(staged_height * pitch, (size_t)MAX_ELEMENTS + 1),
    };
    size_t pixels = w.block_height * w.block_width, line = CACHE_LINE / sizeof(float);
    w.staged_size = w.stages ? round_up(w.staged.x_stride * w.staged.width, line) : 0;
    w.offsets_size = round_up(pixels + conv->window.y.size * conv->window.x.size, line);
    w.results_size = pools(fusion) ? pixels * conv->outputs : 0;
    return w;
}

size_t conv_direct_scratch(const struct task *t)
{
    struct work w = size_work(t, true);
    return w.staged_size + w.offsets_size + w.results_size;
}

/* Lays out the windows of a block, in an image with the strides of `source`. */
static void find_windows(struct work *w, const struct plane *source)
{
    const struct window *window = &w->conv->window;
    uint32_t *offset = (uint32_t *)(w->task->scratch + w->staged_size);
    size_t channels = w->conv->inputs / w->conv->groups, height = window->y.size;
    w->windows = (struct windows){.rows = offset, .tap_depth = channels};
    for (size_t x = 0; x < w->block_width; x++)
        for (size_t y = 0; y < w->block_height; y++)
            *offset++ = (uint32_t)(y * window->y.stride * source->y_stride +
                                   x * window->x.stride * source->x_stride);

    /* Where a window's column is one run of memory, it is one tap. */
    if ((size_t)(source->y_stride * window->y.dilation) == channels) {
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

/* Copies the input that a block needs, whose corner is at `top` and `left`. */
static void stage(const struct work *w, const struct plane *in, ptrdiff_t top, ptrdiff_t left,
                  struct patch block)
{
    const struct plane *to = &w->staged;
    ptrdiff_t height = (ptrdiff_t)window_extent(&w->conv->window.y, block.height);
    ptrdiff_t width = (ptrdiff_t)window_extent(&w->conv->window.x, block.width);
    ptrdiff_t first = MIN(MAX(-top, 0), height), end = MAX(MIN(in->height - top, height), first);
    for (ptrdiff_t x = 0; x < width; x++) {
        bool inside = left + x >= 0 && left + x < in->width && first < end;
        memset(plane_pixel(to, 0, x), 0, (inside ? first : height) * to->y_stride * sizeof(float));
        if (!inside)
            continue;
        w->task->kernels->affine(
            (struct pixels){plane_pixel(to, first, x), to->y_stride},
            (struct pixels){plane_pixel(in, top + first, left + x), in->y_stride}, end - first,
            in->channels, &w->fusion->before);
        memset(plane_pixel(to, end, x), 0, (height - end) * to->y_stride * sizeof(float));
    }
}

/* `count` of the block's results, from the top of its column `x`. */
static void multiply(const struct work *w, struct pixels results, const float *source, size_t x,
                     size_t count)
{
    const struct conv *conv = w->conv;
    struct windows windows = w->windows;
    windows.rows += x * w->block_height;
    struct gemm g = {
        .rows = count,
        .a = source,
        .windows = &windows,
        .b = conv->weights,
        .bias = conv->bias,
        .low = w->fusion->after.low,
        .c = results.data,
        .c_stride = results.stride,
    };
    for (size_t group = 0; group < conv->groups; group++, g.b++) {
        w->task->kernels->gemm(&g);
        g.a += conv->inputs / conv->groups;
        g.bias += g.b->columns;
        g.c += g.b->columns;
    }
}

static void pool_block(const struct work *w, const struct plane *out, const struct plane *results,
                       struct patch block)
{
    struct pooling pooling = {
        .count = block.height / w->fusion->pool_height,
        .channels = out->channels,
        .height = w->fusion->pool_height,
        .width = w->fusion->pool_width,
        .y_stride = results->y_stride,
        .x_stride = results->x_stride,
        .window_stride = w->fusion->pool_height * results->y_stride,
        .out.stride = out->y_stride,
    };
    for (size_t x = 0; x < block.width; x += pooling.width) {
        pooling.in = plane_pixel(results, 0, (ptrdiff_t)x);
        pooling.out.data = plane_pixel(out, (ptrdiff_t)(block.top / pooling.height),
                                       (ptrdiff_t)((block.left + x) / pooling.width));
        w->task->kernels->pool(&pooling);
    }
}

static void convolve_block(const struct work *w, const struct plane *out, const float *source,
                           struct patch block)
{
    struct plane results = *out;
    if (pools(w->fusion)) {
        results.data = w->task->scratch + w->staged_size + w->offsets_size;
        results.y_stride = out->channels;
        results.x_stride = (ptrdiff_t)block.height * out->channels;
    } else {
        results.data = plane_pixel(out, (ptrdiff_t)block.top, (ptrdiff_t)block.left);
    }
    /* Where whole columns follow each other in memory, one product serves them all. */
    const bool adjoin = results.x_stride == (ptrdiff_t)block.height * results.y_stride;
    size_t together = block.height == w->height && (adjoin || block.height == 1) ? block.width : 1;
    for (size_t x = 0; x < block.width; x += together) {
        multiply(w,
                 (struct pixels){plane_pixel(&results, 0, (ptrdiff_t)x),
                                 block.height == 1 ? results.x_stride : results.y_stride},
                 source, x, together * block.height);
        epilogue_of_patch(
            w->task, (struct patch){block.item, block.top, block.left + x, block.height, together});
    }
    if (pools(w->fusion))
        pool_block(w, out, &results, block);
}

static void convolve_plane(const struct work *w, int64_t item)
{
    const struct task *t = w->task;
    const struct window *window = &w->conv->window;
    struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
    for (size_t x = 0; x < w->width; x += w->block_width) {
        for (size_t y = 0; y < w->height; y += w->block_height) {
            struct patch block = {item, y, x, MIN(w->block_height, w->height - y),
                                  MIN(w->block_width, w->width - x)};
            ptrdiff_t top = (ptrdiff_t)y * window->y.stride - t->reach_down.pad;
            ptrdiff_t left = (ptrdiff_t)x * window->x.stride - t->reach.pad;
            if (w->stages)
                stage(w, &in, top, left, block);
            convolve_block(w, &out, w->stages ? w->staged.data : plane_pixel(&in, top, left),
                           block);
        }
    }
}

void conv_direct_run(const struct task *t)
{
    struct work w = size_work(t, false);
    struct plane in = view_plane(t->in, 0);
    w.staged.data = t->scratch;
    find_windows(&w, w.stages ? &w.staged : &in);
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++)
        convolve_plane(&w, item);
}
