/* Operators whose result is known before anything runs. */
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static int constant_infer(struct task *t, struct error *e)
{
    if (t->step->node->attribute_count != 1)
        return fail(e, ERR_BAD_MODEL, "needs exactly one value");
    const struct attribute *a = t->step->node->attributes;
    const struct shape scalar = {0}, list = {1, {(int64_t)a->count}};
    struct tensor value;
    if (a->type == ATTRIBUTE_TENSOR)
        value = *a->t;
    else if (a->type == ATTRIBUTE_FLOAT)
        value = (struct tensor){DTYPE_FLOAT32, scalar, (void *)&a->f};
    else if (a->type == ATTRIBUTE_INT)
        value = (struct tensor){DTYPE_INT64, scalar, (void *)&a->i};
    else if (a->type == ATTRIBUTE_FLOATS)
        value = (struct tensor){DTYPE_FLOAT32, list, (void *)a->floats};
    else
        value = (struct tensor){DTYPE_INT64, list, (void *)a->ints};
    *t->out = view_of_tensor(&value);
    return 0;
}

static int constant_of_shape_infer(struct task *t, struct error *e)
{
    static const float zero;
    const struct attribute *given = node_attribute(t->step->node, "value");
    struct tensor value = given ? *given->t : (struct tensor){DTYPE_FLOAT32, .data = (void *)&zero};
    if (shape_elements(&value.shape) != 1)
        return fail(e, ERR_BAD_MODEL, "value must be a single number");
    struct integers dims;
    *t->out = (struct view){value.type, .data = value.data, .block = NO_BLOCK}; /* strides of 0 */
    if (task_integers(t, 0, "shape", &dims, e) < 0)
        return -1;
    return shape_of_integers(&dims, &t->out->shape, e);
}

static int64_t shape_bound(const struct task *t, const char *name, int64_t absent)
{
    int64_t rank = t->in->shape.rank, axis = attribute_int(t->step, name, absent);
    return axis < 0 ? MAX(axis + rank, 0) : MIN(axis, rank);
}

static int shape_infer(struct task *t, struct error *e)
{
    int64_t start = shape_bound(t, "start", 0), end = shape_bound(t, "end", MAX_RANK);
    struct tensor dims = {DTYPE_INT64, {1, {MAX(end - start, 0)}}, NULL};
    dims.data = pool_copy(t->pool, t->in->shape.dim + start, tensor_bytes(&dims));
    *t->out = view_of_tensor(&dims);
    return dims.data ? 0 : fail_no_memory(e);
}

const struct op constant_ops[] = {
    {
        .name = "Constant",
        .attributes = "value:t value_float:f value_floats:F value_int:i value_ints:I",
        .any_type = true,
        .infer = constant_infer,
    },
    {
        .name = "ConstantOfShape",
        .attributes = "value:t",
        .min_inputs = 1,
        .max_inputs = 1,
        .indices = INPUT(0),
        .any_type = true,
        .infer = constant_of_shape_infer,
    },
    {
        .name = "Shape",
        .attributes = "start:i end:i",
        .min_inputs = 1,
        .max_inputs = 1,
        .any_type = true,
        .infer = shape_infer,
    },
    {0},
};
