/* A depthwise convolution goes to its kernel a column at a time. */
#include "nn/ops/conv.h"
#include "nn/ops/epilogue.h"

static void convolve_plane(const struct task *t, int64_t item)
{
    const struct conv *conv = t->step->state;
    const struct window *w = &conv->window;
    struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
    struct depthwise d = {
        .height = out.height,
        .in_height = in.height,
        .in_y_stride = in.y_stride,
        .in_x_stride = in.x_stride * w->x.dilation,
        .top = -t->reach_down.pad,
        .size = w->y.size,
        .stride = w->y.stride,
        .dilation = w->y.dilation,
        .weights = conv->weights,
        .bias = conv->bias,
        .low = t->step->fusion.after.low,
    };
    for (ptrdiff_t x = 0; x < out.width; x++) {
        int64_t left = x * w->x.stride - t->reach.pad;
        d.first_tap = window_taps_before(&w->x, left, 0);
        d.tap_count = window_taps_before(&w->x, left, in.width) - d.first_tap;
        d.in = plane_pixel(&in, 0, d.tap_count ? left + (ptrdiff_t)d.first_tap * w->x.dilation : 0);
        d.out = (struct pixels){plane_pixel(&out, 0, x), out.y_stride};
        t->kernels->depthwise(&d);
        epilogue_of_patch(t, (struct patch){item, 0, x, out.height, 1});
    }
}

void conv_depthwise_run(const struct task *t)
{
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++)
        convolve_plane(t, item);
}
