/* Operators that only choose other strides. */
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static int transpose_infer(struct task *t, struct error *e)
{
    int rank = t->in->shape.rank;
    struct integers order;
    if (task_integers(t, 1, "perm", &order, e) < 0 || resolve_axes(&order, rank, e) < 0)
        return -1;
    if (order.given && order.count != rank)
        return fail(e, ERR_BAD_TENSOR, "perm has %d axes, the input %d", order.count, rank);
    for (int axis = 0; axis < rank; axis++) {
        int64_t from = order.given ? order.at[axis] : rank - 1 - axis;
        t->out->shape.dim[axis] = t->in->shape.dim[from];
        t->out->stride[axis] = t->in->stride[from];
    }
    return 0;
}

static int expand_infer(struct task *t, struct error *e)
{
    struct integers dims;
    struct shape shape;
    if (task_integers(t, 1, "shape", &dims, e) < 0 || shape_of_integers(&dims, &shape, e) < 0 ||
        shape_broadcast(&shape, &t->in->shape, e) < 0)
        return -1;
    *t->out = view_broadcast(t->in, &shape);
    return 0;
}

static int64_t clip_index(int64_t index, int64_t size, int64_t lowest, int64_t highest)
{
    index += index < 0 ? size : 0;
    return MIN(MAX(index, lowest), highest);
}

static void slice_axis(struct view *view, int axis, int64_t start, int64_t end, int64_t step)
{
    int64_t size = view->shape.dim[axis], backward = step < 0;
    start = clip_index(start, size, 0, size - backward);
    end = clip_index(end, size, -backward, size - backward);
    step = MIN(MAX(step, -size - 1), size + 1);
    int64_t count = MAX((end - start + step + (backward ? 1 : -1)) / step, 0);
    view_narrow(view, axis, start, count);
    if (count > 1)
        view->stride[axis] *= step;
}

static int slice_infer(struct task *t, struct error *e)
{
    struct integers starts, ends, axes, steps;
    if (task_integers(t, 1, "starts", &starts, e) < 0 ||
        task_integers(t, 2, "ends", &ends, e) < 0 || task_integers(t, 3, "axes", &axes, e) < 0 ||
        task_integers(t, 4, "steps", &steps, e) < 0)
        return -1;
    for (int i = 0; i < starts.count; i++) {
        if (!axes.given)
            axes.at[axes.count++] = i;
        if (!steps.given)
            steps.at[steps.count++] = 1;
    }
    if (!starts.given || ends.count != starts.count || axes.count != starts.count ||
        steps.count != starts.count)
        return fail(e, ERR_BAD_TENSOR, "starts, ends, axes and steps must be equally many");
    if (resolve_axes(&axes, t->in->shape.rank, e) < 0)
        return -1;
    for (int i = 0; i < starts.count; i++) {
        if (steps.at[i] == 0)
            return fail(e, ERR_BAD_TENSOR, "a step is 0");
        slice_axis(t->out, (int)axes.at[i], starts.at[i], ends.at[i], steps.at[i]);
    }
    return 0;
}

static int split_infer(struct task *t, struct error *e)
{
    int axis = resolve_axis(attribute_int(t->step, "axis", 0), t->in->shape.rank, e);
    if (axis < 0)
        return -1;
    const struct attribute *listed = node_attribute(t->step->node, "split");
    const struct view *given = t->in[1].type ? &t->in[1] : NULL;
    int64_t parts = (int64_t)t->output_count, size = t->in->shape.dim[axis], first = 0;
    if (given ? given->shape.rank != 1 || given->shape.dim[0] != parts
              : (listed ? (int64_t)listed->count : attribute_int(t->step, "num_outputs", parts)) !=
                    parts)
        return fail(e, ERR_BAD_MODEL, "needs one length for each output");
    for (int64_t i = 0; i < parts; i++) {
        int64_t count = given    ? view_integer(given, i * given->stride[0])
                        : listed ? listed->ints[i]
                                 : MIN((size + parts - 1) / parts, size - first);
        if (count < 0 || count > size - first)
            return fail(e, ERR_BAD_TENSOR, "the lengths do not fit axis %d of %s", axis,
                        shape_text(&t->in->shape).text);
        view_narrow(&t->out[i], axis, first, count);
        first += count;
    }
    if (first < size)
        return fail(e, ERR_BAD_TENSOR, "the lengths do not fill axis %d of %s", axis,
                    shape_text(&t->in->shape).text);
    return 0;
}

const struct op slice_ops[] = {
    {
        .name = "Split",
        .attributes = "axis:i split:I num_outputs:i",
        .min_inputs = 1,
        .max_inputs = 2,
        .extra_outputs = VARIADIC,
        .indices = INPUT(1),
        .any_type = true,
        .infer = split_infer,
    },
    {
        .name = "Transpose",
        .attributes = "perm:I",
        .min_inputs = 1,
        .max_inputs = 1,
        .any_type = true,
        .infer = transpose_infer,
    },
    {
        .name = "Expand",
        .min_inputs = 2,
        .max_inputs = 2,
        .indices = INPUT(1),
        .any_type = true,
        .infer = expand_infer,
    },
    {
        .name = "Slice",
        .attributes = "starts:I ends:I axes:I",
        .min_inputs = 1,
        .max_inputs = 5,
        .indices = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4),
        .any_type = true,
        .infer = slice_infer,
    },
    {0},
};
