/* A step's state is its struct window. */
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/window.h"

static int pool_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    const struct attribute *size = node_attribute(step->node, "kernel_shape");
    if (!size)
        return fail(e, ERR_BAD_MODEL, "kernel_shape is missing");
    struct window *window = step_new_state(step, loader, sizeof *window, e);
    return window ? window_parse(window, step, size->ints, size->count, e) : -1;
}

static int pool_infer(struct task *t, struct error *e)
{
    const struct window *window = t->step->state;
    if (window_infer(window, t, e) < 0)
        return -1;
    if (window->ceil_mode) /* a strip would not know where the padding ends */
        t->reach.span = 0;
    return 0;
}

/* The taps of one window along one axis. */
struct taps {
    int64_t first, count; /* the first index inside the image, and how many lie inside */
    int64_t padded_count; /* how many lie inside the image or its padding */
};

static struct taps clip_window(const struct window *window, const struct window_axis *axis,
                               int64_t start, int64_t length)
{
    if (start >= 0 && start + window_span(axis) <= length)
        return (struct taps){start, axis->size, axis->size};
    int64_t skipped = window_taps_before(axis, start, 0);
    struct taps taps = {0, window_taps_before(axis, start, length) - skipped, axis->size};
    if (taps.count > 0)
        taps.first = start + skipped * axis->dilation;
    if (window->ceil_mode && window->auto_pad == PAD_AS_GIVEN)
        taps.padded_count = window_taps_before(axis, start, length + axis->pad_after);
    return taps;
}

static void pool_plane(const struct task *t, const struct plane *out, const struct plane *in)
{
    const struct window *w = t->step->state;
    bool counts_padding = attribute_int(t->step, "count_include_pad", 0);
    struct pooling pooling = {
        .channels = in->channels,
        .y_stride = in->y_stride * w->y.dilation,
        .x_stride = in->x_stride * w->x.dilation,
        .window_stride = in->y_stride * w->y.stride,
        .out.stride = out->y_stride,
        .average = op_is(t->op, "AveragePool"),
    };
    for (ptrdiff_t x = 0; x < out->width; x++) {
        struct taps across = clip_window(w, &w->x, x * w->x.stride - t->reach.pad, in->width);
        for (ptrdiff_t y = 0; y < out->height; y += (ptrdiff_t)pooling.count) {
            struct taps down =
                clip_window(w, &w->y, y * w->y.stride - t->reach_down.pad, in->height);
            /* The windows that lie wholly inside are alike, and go together. */
            int64_t room = in->height - down.first - window_span(&w->y);
            pooling.count =
                down.count == w->y.size ? MIN(room / w->y.stride + 1, out->height - y) : 1;
            pooling.height = down.count;
            pooling.width = across.count;
            pooling.in = plane_pixel(in, down.first, across.first);
            pooling.out.data = plane_pixel(out, y, x);
            pooling.scale = 1.0F / (float)(counts_padding ? down.padded_count * across.padded_count
                                                          : down.count * across.count);
            t->kernels->pool(&pooling);
        }
    }
}

static void pool_run(const struct task *t)
{
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++) {
        struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
        pool_plane(t, &out, &in);
    }
}

#define ROW(op, op_notes, own_attributes)                                                  \
    {                                                                                      \
        .name = (op), .notes = (op_notes), .attributes = WINDOW_ATTRIBUTES own_attributes, \
        .min_inputs = 1, .max_inputs = 1, .reads = LAYOUT_PIXELS, .writes = LAYOUT_PIXELS, \
        .prepare = pool_prepare, .infer = pool_infer, .run = pool_run                      \
    }

const struct op pool_ops[] = {
    ROW("MaxPool", "1-D and 2-D; no indices.", " ceil_mode:i storage_order:i"),
    ROW("AveragePool", "1-D and 2-D.", " ceil_mode:i count_include_pad:i"),
    {0},
};
