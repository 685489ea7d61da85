/* A 3x3 convolution goes to the Winograd kernel a block of tiles at a time. */
#include "nn/kernels/winograd_weights.h"
#include "nn/ops/conv.h"
#include "nn/ops/epilogue.h"

/* Enough to pay for streaming the weights once, and few enough to stay in cache. */
enum { BLOCK_TILES = 12 };

/* Those of a block. */
static size_t tiles_down(const struct task *t)
{
    size_t height = t->out->shape.dim[2] * t->step->fusion.pool_height;
    return conv_cut(divide_up(height, WINOGRAD_OUT), BLOCK_TILES).size;
}

static struct conv_blocks cut_tile_columns(const struct task *t)
{
    size_t width = t->out->shape.dim[3] * t->step->fusion.pool_width;
    return conv_cut(divide_up(width, WINOGRAD_OUT), divide_up(BLOCK_TILES, tiles_down(t)));
}

size_t conv_winograd_scratch(const struct task *t)
{
    const struct conv *conv = t->step->state;
    return winograd_scratch(t->kernels, conv->inputs, cut_tile_columns(t).most * tiles_down(t));
}

static void convolve_plane(const struct task *t, int64_t item)
{
    struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
    const struct conv *conv = t->step->state;
    const struct fusion *fusion = &t->step->fusion;
    struct winograd w = {
        .in = in.data,
        .in_height = in.height,
        .in_width = in.width,
        .in_y_stride = in.y_stride,
        .in_x_stride = in.x_stride,
        .before = fusion->before,
        .weights = conv->weights,
        .bias = conv->bias,
        .low = fusion->after.low,
        .pool_height = fusion->pool_height,
        .pool_width = fusion->pool_width,
        .out_y_stride = out.y_stride,
        .out_x_stride = out.x_stride,
        .scratch = t->scratch,
    };
    size_t height = out.height * fusion->pool_height, block_height = tiles_down(t) * WINOGRAD_OUT;
    size_t width = out.width * fusion->pool_width;
    size_t block_width = cut_tile_columns(t).size * WINOGRAD_OUT;
    for (size_t x = 0; x < width; x += block_width) {
        for (size_t y = 0; y < height; y += block_height) {
            w.height = MIN(block_height, height - y);
            w.width = MIN(block_width, width - x);
            w.top = (ptrdiff_t)y - t->reach_down.pad;
            w.left = (ptrdiff_t)x - t->reach.pad;
            w.out = plane_pixel(&out, (ptrdiff_t)(y / fusion->pool_height),
                                (ptrdiff_t)(x / fusion->pool_width));
            t->kernels->winograd(&w);
            epilogue_of_patch(t, (struct patch){item, y, x, w.height, w.width});
        }
    }
}

void conv_winograd_run(const struct task *t)
{
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++)
        convolve_plane(t, item);
}
