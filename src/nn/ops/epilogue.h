/* What follows the sums of a product or a convolution, while they are still in cache. The bias and
 * a plain Relu cost even less, since every kernel applies them as it stores. */
#pragma once

#include "nn/ops/op.h"

static inline bool has_residual(const struct task *t)
{
    return t->input_count > RESIDUAL;
}

/* `residual` has no data if the task has none. */
static inline void epilogue_run(const struct task *t, struct pixels results, struct pixels residual,
                                size_t count, size_t channels)
{
    const struct activation *activation = &t->step->fusion.activation;
    if (residual.data || activation->curve != CURVE_NONE)
        t->kernels->activate(results, results, residual, count, channels, activation);
}

/* A rectangle of one item's result. */
struct patch {
    int64_t item;
    size_t top, left, height, width;
};

static inline void epilogue_of_patch(const struct task *t, struct patch patch)
{
    if (!has_residual(t) && t->step->fusion.activation.curve == CURVE_NONE)
        return;
    struct plane out = view_plane(t->out, patch.item), added = {0};
    if (has_residual(t))
        added = view_plane(&t->in[RESIDUAL], patch.item);
    ptrdiff_t top = (ptrdiff_t)patch.top;
    for (ptrdiff_t x = (ptrdiff_t)patch.left; (size_t)x < patch.left + patch.width; x++)
        epilogue_run(
            t, (struct pixels){plane_pixel(&out, top, x), out.y_stride},
            (struct pixels){added.data ? plane_pixel(&added, top, x) : NULL, added.y_stride},
            patch.height, out.channels);
}
