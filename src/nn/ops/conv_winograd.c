/* A 3x3 convolution goes to the Winograd kernel a block of tiles at a time. */
#include "nn/kernels/winograd_weights.h"
#include "nn/ops/conv.h"

/* Enough to pay for streaming the weights once, and few enough to stay in cache. */
enum { BLOCK_TILES = 12 };

static size_t tiles_down(const struct task *t)
{
    return divide_up(t->out->shape.dim[2] * t->step->fusion.pool_height, WINOGRAD_OUT);
}

static struct conv_blocks cut_tile_columns(const struct task *t)
{
    size_t width = t->out->shape.dim[3] * t->step->fusion.pool_width;
    return conv_cut(divide_up(width, WINOGRAD_OUT), divide_up(BLOCK_TILES, tiles_down(t)));
}

void conv_winograd_size(struct task *t)
{
    const struct conv *conv = t->step->state;
    t->scratch_floats =
        winograd_scratch(t->kernels, conv->inputs, cut_tile_columns(t).most * tiles_down(t));
    t->reach.granule = WINOGRAD_OUT / (int64_t)t->step->fusion.pool_width;
}

static void convolve_plane(const struct task *t, const struct plane *out, const struct plane *in)
{
    const struct conv *conv = t->step->state;
    const struct fusion *fusion = &t->step->fusion;
    struct winograd w = {
        .height = out->height * fusion->pool_height,
        .in = in->data,
        .in_height = in->height,
        .in_width = in->width,
        .in_y_stride = in->y_stride,
        .in_x_stride = in->x_stride,
        .top = -t->pad_top,
        .before = fusion->before,
        .weights = conv->weights,
        .bias = conv->bias,
        .low = fusion->after.low,
        .pool_height = fusion->pool_height,
        .pool_width = fusion->pool_width,
        .out_y_stride = out->y_stride,
        .out_x_stride = out->x_stride,
        .scratch = t->scratch,
    };
    size_t width = out->width * fusion->pool_width, block = cut_tile_columns(t).size * WINOGRAD_OUT;
    for (size_t x = 0; x < width; x += block) {
        w.width = MIN(block, width - x);
        w.left = (ptrdiff_t)x - t->reach.pad;
        w.out = plane_pixel(out, 0, (ptrdiff_t)(x / fusion->pool_width));
        t->kernels->winograd(&w);
    }
}

void conv_winograd_run(const struct task *t)
{
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++) {
        struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
        convolve_plane(t, &out, &in);
    }
}
