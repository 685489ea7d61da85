#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

static bool has_mode(const struct task *t, const char *mode)
{
    return strcmp(attribute_string(t->step, "mode", "constant"), mode) == 0;
}

static int pad_infer(struct task *t, struct error *e)
{
    int rank = t->in->shape.rank;
    const struct view *value = &t->in[2];
    struct integers pads;
    if (task_integers(t, 1, "pads", &pads, e) < 0)
        return -1;
    if (!has_mode(t, "constant") && !has_mode(t, "edge") && !has_mode(t, "reflect"))
        return fail(e, ERR_UNSUPPORTED_MODEL, "the mode must be constant, edge or reflect");
    if (pads.count != 2 * rank)
        return fail(e, ERR_BAD_TENSOR, "has %d pads, need %d", pads.count, 2 * rank);
    if (value->type ? value->type != t->in->type || shape_elements(&value->shape) != 1
                    : node_attribute(t->step->node, "value") && t->in->type != DTYPE_FLOAT32)
        return fail(e, ERR_BAD_TENSOR, "the value must be one number of the input's type");
    for (int axis = 0; axis < rank; axis++) {
        int64_t before = pads.at[axis], after = pads.at[rank + axis], size = t->in->shape.dim[axis];
        if (MAX(before, after) > MAX_ELEMENTS || MIN(before, after) < -size)
            return fail(e, ERR_BAD_TENSOR, "the pads of axis %d are out of range", axis);
        int64_t kept = size + MIN(before, 0) + MIN(after, 0);
        int64_t needed = has_mode(t, "reflect") ? MAX(before, after) + 1 : has_mode(t, "edge");
        if (kept < (MAX(before, after) > 0 ? needed : 0))
            return fail(e, ERR_BAD_TENSOR, "axis %d is too short for its pads", axis);
        t->out->shape.dim[axis] += before + after;
    }
    return 0;
}

/* Fills `count` indices of `whole` from `first` on, from what lies at index `edge` beside them. */
static void fill_margin(const struct task *t, const struct view *whole, int axis, int64_t first,
                        int64_t count, int64_t edge)
{
    int64_t zero = 0;
    float number = attribute_float(t->step, "value", 0);
    struct view to = *whole, from = *whole;
    view_narrow(&to, axis, first, count);
    if (has_mode(t, "constant")) {
        void *given = t->in->type == DTYPE_FLOAT32 ? (void *)&number : &zero;
        from = (struct view){to.type, .data = t->in[2].type ? t->in[2].data : given};
    } else {
        bool reflect = has_mode(t, "reflect");
        view_narrow(&from, axis, reflect ? 2 * edge - first : edge, count);
        from.stride[axis] *= reflect ? -1 : 0;
    }
    view_copy(&to, &from);
}

/* Copies the middle, then grows it by one axis at a time. */
static void pad_run(const struct task *t)
{
    int rank = t->in->shape.rank;
    struct integers pads;
    struct error checked_by_infer;
    task_integers(t, 1, "pads", &pads, &checked_by_infer);
    struct view kept = *t->in, filled = *t->out;
    for (int axis = 0; axis < rank; axis++) {
        int64_t before = pads.at[axis];
        int64_t count = kept.shape.dim[axis] + MIN(before, 0) + MIN(pads.at[rank + axis], 0);
        view_narrow(&kept, axis, MAX(-before, 0), count);
        view_narrow(&filled, axis, MAX(before, 0), count);
    }
    view_copy(&filled, &kept);
    for (int axis = 0; axis < rank; axis++) {
        struct view whole = *t->out;
        for (int later = axis + 1; later < rank; later++)
            view_narrow(&whole, later, MAX(pads.at[later], 0), kept.shape.dim[later]);
        int64_t start = MAX(pads.at[axis], 0), end = start + kept.shape.dim[axis];
        fill_margin(t, &whole, axis, 0, start, start);
        fill_margin(t, &whole, axis, end, whole.shape.dim[axis] - end, end - 1);
    }
}

const struct op pad_ops[] = {
    {
        .name = "Pad",
        .attributes = "mode:s pads:I value:f",
        .min_inputs = 1,
        .max_inputs = 3,
        .indices = INPUT(1),
        .any_type = true,
        .infer = pad_infer,
        .run = pad_run,
    },
    {0},
};
