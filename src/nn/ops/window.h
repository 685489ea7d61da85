/* The sliding window of a convolution or a pool, in one or two dimensions. */
#pragma once

#include "nn/ops/op.h"

struct window_axis {
    int64_t size, stride, dilation, pad_before, pad_after;
};

struct window {
    int rank; /* of the tensors; with 3, y is a window of one */
    struct window_axis y, x;
    enum { PAD_AS_GIVEN, PAD_SAME_UPPER, PAD_SAME_LOWER } auto_pad;
    bool ceil_mode;
};

#define WINDOW_ATTRIBUTES "auto_pad:s dilations:I kernel_shape:I pads:I strides:I"

static inline int64_t window_span(const struct window_axis *axis)
{
    return (axis->size - 1) * axis->dilation + 1;
}

/* How much input `count` results need along an axis. */
static inline size_t window_extent(const struct window_axis *axis, size_t count)
{
    return (count - 1) * axis->stride + window_span(axis);
}

/* How many taps of the window that starts at `start` lie before `limit`. */
static inline int64_t window_taps_before(const struct window_axis *axis, int64_t start,
                                         int64_t limit)
{
    int64_t count = (MAX(limit - start, 0) + axis->dilation - 1) / axis->dilation;
    return MIN(count, axis->size);
}

/* `size` holds the window's `count` dimensions. */
int window_parse(struct window *window, const struct step *step, const int64_t *size, size_t count,
                 struct error *e);
/* Sets the height and width of the task's result, and its reach. */
int window_infer(const struct window *window, struct task *task, struct error *e);
