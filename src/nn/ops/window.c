#include "nn/ops/window.h"

#include <inttypes.h>
#include <string.h>

#include "nn/ops/arguments.h"

enum { MAX_WINDOW_NUMBER = 1 << 14 };

static int check_number(const char *name, int64_t number, int64_t lowest, struct error *e)
{
    if (number >= lowest && number <= MAX_WINDOW_NUMBER)
        return 0;
    return fail(e, ERR_UNSUPPORTED_MODEL, "%s: %" PRId64 " is outside %" PRId64 " to %d", name,
                number, lowest, MAX_WINDOW_NUMBER);
}

/* Entry `index` of an attribute that has `count`; `lowest` is also the default. */
static int read_number(int64_t *out, const struct step *step, const char *name, size_t index,
                       size_t count, int64_t lowest, struct error *e)
{
    const struct attribute *list = node_attribute(step->node, name);
    if (list && list->count != count)
        return fail(e, ERR_BAD_MODEL, "%s has %zu numbers, need %zu", name, list->count, count);
    *out = list ? list->ints[index] : lowest;
    return check_number(name, *out, lowest, e);
}

int window_parse(struct window *window, const struct step *step, const int64_t *size, size_t count,
                 struct error *e)
{
    if (count < 1 || count > 2)
        return fail(e, ERR_UNSUPPORTED_MODEL, "windows of %zu dimensions are not supported", count);
    *window = (struct window){.rank = (int)count + 2, .y = {1, 1, 1, 0, 0}};
    window->ceil_mode = attribute_int(step, "ceil_mode", 0);
    for (size_t i = 0; i < count; i++) {
        struct window_axis *axis = i + 1 < count ? &window->y : &window->x;
        if (check_number("kernel_shape", size[i], 1, e) < 0 ||
            read_number(&axis->size, step, "kernel_shape", i, count, 1, e) < 0 ||
            read_number(&axis->stride, step, "strides", i, count, 1, e) < 0 ||
            read_number(&axis->dilation, step, "dilations", i, count, 1, e) < 0 ||
            read_number(&axis->pad_before, step, "pads", i, 2 * count, 0, e) < 0 ||
            read_number(&axis->pad_after, step, "pads", count + i, 2 * count, 0, e) < 0)
            return -1;
        if (node_attribute(step->node, "kernel_shape") && axis->size != size[i])
            return fail(e, ERR_BAD_MODEL, "kernel_shape differs from the weights' shape");
        axis->size = size[i];
    }

    const char *mode = attribute_string(step, "auto_pad", "");
    if (strcmp(mode, "SAME_UPPER") == 0)
        window->auto_pad = PAD_SAME_UPPER;
    else if (strcmp(mode, "SAME_LOWER") == 0)
        window->auto_pad = PAD_SAME_LOWER;
    else if (strcmp(mode, "VALID") == 0)
        window->y.pad_before = window->y.pad_after = window->x.pad_before = window->x.pad_after = 0;
    else if (*mode && strcmp(mode, "NOTSET") != 0)
        return fail(e, ERR_BAD_MODEL, "auto_pad '%s' is unknown", mode);
    return 0;
}

/* The number of places for the window along an axis, and the padding before the first. */
static int64_t fit(const struct window *window, const struct window_axis *axis, int64_t length,
                   int64_t *pad)
{
    if (window->auto_pad != PAD_AS_GIVEN) {
        int64_t places = (length + axis->stride - 1) / axis->stride;
        int64_t total = MAX((places - 1) * axis->stride + window_span(axis) - length, 0);
        *pad = (total + (window->auto_pad == PAD_SAME_LOWER)) / 2;
        return places;
    }
    *pad = axis->pad_before;
    int64_t room = length + axis->pad_before + axis->pad_after - window_span(axis);
    room += window->ceil_mode ? axis->stride - 1 : 0;
    int64_t places = room < 0 || length == 0 ? 0 : room / axis->stride + 1;
    /* Rounding up must not add a window that starts past the image. */
    return places -
           (window->ceil_mode && places > 0 && (places - 1) * axis->stride >= length + *pad);
}

int window_infer(const struct window *window, struct task *t, struct error *e)
{
    if (expect_rank(t->in, window->rank, window->rank, e) < 0)
        return -1;
    struct plane in = view_plane(t->in, 0);
    t->reach = (struct reach){window->x.stride, window_span(&window->x), .granule = 1, .zoom = 1};
    t->reach_down =
        (struct reach){window->y.stride, window_span(&window->y), .granule = 1, .zoom = 1};
    int64_t height = fit(window, &window->y, in.height, &t->reach_down.pad);
    int64_t width = fit(window, &window->x, in.width, &t->reach.pad);
    if (height == 0 || width == 0)
        return fail(e, ERR_BAD_TENSOR, "input %s is smaller than the window",
                    shape_text(&t->in->shape).text);
    t->out->shape.dim[2] = height;
    t->out->shape.dim[window->rank - 1] = width;
    return 0;
}
