/* Operators that put slices together along an axis. */
#include <inttypes.h>
#include <string.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static int concat_infer(struct task *t, struct error *e)
{
    struct shape *out = &t->out->shape;
    int axis = resolve_axis(attribute_int(t->step, "axis", 1), out->rank, e);
    if (axis < 0)
        return -1;
    for (size_t i = 1; i < t->input_count; i++) {
        struct shape part = t->in[i].shape;
        part.dim[axis] = out->dim[axis];
        if (t->in[i].type != t->in->type || !shape_equal(&part, out))
            return fail(e, ERR_BAD_TENSOR, "cannot join %s %s and %s %s on axis %d",
                        dtype_name(t->in->type), shape_text(&t->in->shape).text,
                        dtype_name(t->in[i].type), shape_text(&t->in[i].shape).text, axis);
        out->dim[axis] += t->in[i].shape.dim[axis];
    }
    return 0;
}

/* Element `i`, in row-major order, of indices with any strides. */
static int64_t index_at(const struct view *indices, size_t i)
{
    ptrdiff_t offset = 0;
    for (int axis = indices->shape.rank - 1; axis >= 0; axis--) {
        offset += (ptrdiff_t)(i % indices->shape.dim[axis]) * indices->stride[axis];
        i /= indices->shape.dim[axis];
    }
    return view_integer(indices, offset);
}

static int gather_infer(struct task *t, struct error *e)
{
    const struct shape *in = &t->in->shape, *indices = &t->in[1].shape;
    int axis = resolve_axis(attribute_int(t->step, "axis", 0), in->rank, e);
    if (axis < 0)
        return -1;
    for (size_t i = 0; i < shape_elements(indices); i++) {
        int64_t index = index_at(&t->in[1], i);
        if (index < -in->dim[axis] || index >= in->dim[axis])
            return fail(e, ERR_BAD_TENSOR, "axis %d of %s has no index %" PRId64, axis,
                        shape_text(in).text, index);
    }
    struct integers dims = {0};
    for (int i = 0; i < in->rank; i++) {
        if (i != axis)
            dims.at[dims.count++] = in->dim[i];
        for (int j = 0; i == axis && j < indices->rank; j++)
            dims.at[dims.count++] = indices->dim[j];
    }
    return shape_of_integers(&dims, &t->out->shape, e);
}

static void gather_run(const struct task *t)
{
    const struct shape *in = &t->in->shape;
    int axis = (int)(attribute_int(t->step, "axis", 0) + in->rank) % in->rank;
    size_t bytes = shape_span(in, axis + 1, in->rank) * dtype_size(t->in->type);
    size_t count = shape_elements(&t->in[1].shape);
    char *out = t->out->data;
    for (size_t outer = 0; outer < shape_span(in, 0, axis); outer++) {
        const char *slices = (const char *)t->in->data + outer * in->dim[axis] * bytes;
        for (size_t i = 0; i < count; i++, out += bytes)
            memcpy(out, slices + (index_at(&t->in[1], i) + in->dim[axis]) % in->dim[axis] * bytes,
                   bytes);
    }
}

const struct op gather_ops[] = {
    {
        .name = "Concat",
        .attributes = "axis:i",
        .min_inputs = 1,
        .max_inputs = VARIADIC,
        .any_type = true,
        .joins = true,
        .infer = concat_infer,
    },
    {
        .name = "Gather",
        .attributes = "axis:i",
        .min_inputs = 2,
        .max_inputs = 2,
        .indices = INPUT(1),
        .any_type = true,
        .reads = LAYOUT_DENSE,
        .writes = LAYOUT_DENSE,
        .infer = gather_infer,
        .run = gather_run,
    },
    {0},
};
