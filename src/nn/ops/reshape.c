/* Operators that keep the elements in their order. */
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static int identity_infer(struct task *t, struct error *e)
{
    (void)t, (void)e;
    return 0;
}

static int set_shape(struct task *t, const struct shape *shape, struct error *e)
{
    if (shape_check(shape, e) < 0)
        return -1;
    if (shape_elements(shape) != shape_elements(&t->in->shape))
        return fail(e, ERR_BAD_TENSOR, "cannot reshape %s to %s", shape_text(&t->in->shape).text,
                    shape_text(shape).text);
    t->out->shape = *shape;
    view_make_dense(t->out);
    return 0;
}

static int reshape_infer(struct task *t, struct error *e)
{
    const struct shape *in = &t->in->shape;
    struct integers dims;
    struct shape shape;
    if (task_integers(t, 1, "shape", &dims, e) < 0 || shape_of_integers(&dims, &shape, e) < 0)
        return -1;
    int rest = -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dim[axis] == 0 && !attribute_int(t->step, "allowzero", 0)) {
            if (resolve_axis(axis, in->rank, e) < 0)
                return -1;
            shape.dim[axis] = in->dim[axis];
        } else if (shape.dim[axis] == -1 && rest < 0) {
            rest = axis;
            shape.dim[axis] = 1;
        }
    }
    if (shape_check(&shape, e) < 0)
        return -1;
    if (rest >= 0 && shape_elements(&shape) > 0)
        shape.dim[rest] = (int64_t)(shape_elements(in) / shape_elements(&shape));
    return set_shape(t, &shape, e);
}

static int flatten_infer(struct task *t, struct error *e)
{
    const struct shape *in = &t->in->shape;
    int64_t given = attribute_int(t->step, "axis", 1);
    int axis = given == in->rank ? in->rank : resolve_axis(given, in->rank, e);
    if (axis < 0)
        return -1;
    struct shape flat = {2, {shape_span(in, 0, axis), shape_span(in, axis, in->rank)}};
    return set_shape(t, &flat, e);
}

static int squeeze_infer(struct task *t, struct error *e)
{
    const struct shape *in = &t->in->shape;
    struct integers axes;
    int set = task_integers(t, 1, "axes", &axes, e) < 0 ? -1 : resolve_axes(&axes, in->rank, e);
    if (set < 0)
        return -1;
    struct shape *out = &t->out->shape;
    out->rank = 0;
    for (int axis = 0; axis < in->rank; axis++) {
        if (set & 1 << axis && in->dim[axis] != 1)
            return fail(e, ERR_BAD_TENSOR, "axis %d of %s is not 1", axis, shape_text(in).text);
        if (set ? set & 1 << axis : in->dim[axis] == 1)
            continue;
        t->out->stride[out->rank] = t->in->stride[axis];
        out->dim[out->rank++] = in->dim[axis];
    }
    return 0;
}

static int unsqueeze_infer(struct task *t, struct error *e)
{
    struct integers axes;
    if (task_integers(t, 1, "axes", &axes, e) < 0)
        return -1;
    if (!axes.given)
        return fail(e, ERR_BAD_MODEL, "axes are missing");
    struct integers dims = {.count = t->in->shape.rank + axes.count};
    if (shape_of_integers(&dims, &t->out->shape, e) < 0)
        return -1;
    int set = resolve_axes(&axes, dims.count, e);
    for (int axis = 0, old = 0; set >= 0 && axis < dims.count; axis++) {
        bool is_new = set & 1 << axis;
        t->out->shape.dim[axis] = is_new ? 1 : t->in->shape.dim[old];
        t->out->stride[axis] = is_new ? 0 : t->in->stride[old++];
    }
    return set < 0 ? -1 : 0;
}

#define ROW(op, most_inputs, ...)                                                                 \
    {                                                                                             \
        .name = (op), .min_inputs = 1, .max_inputs = (most_inputs), .any_type = true, __VA_ARGS__ \
    }

const struct op reshape_ops[] = {
    ROW("Identity", 1, .infer = identity_infer),
    ROW("Dropout", 2, .attributes = "ratio:f seed:i is_test:i", .infer = identity_infer,
        .notes = "Inference only; no mask."),
    ROW("Reshape", 2, .attributes = "allowzero:i", .indices = INPUT(1), .reads = LAYOUT_DENSE,
        .infer = reshape_infer),
    ROW("Flatten", 1, .attributes = "axis:i", .reads = LAYOUT_DENSE, .infer = flatten_infer),
    ROW("Squeeze", 2, .attributes = "axes:I", .indices = INPUT(1), .infer = squeeze_infer),
    ROW("Unsqueeze", 2, .attributes = "axes:I", .indices = INPUT(1), .infer = unsqueeze_infer),
    {0},
};
