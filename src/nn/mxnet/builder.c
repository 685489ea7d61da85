#include "nn/mxnet/builder.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/utf8.h"

struct mx_name {
    char text[160];
};

/* ONNX wants each name once and MXNet does not, hence the number. */
static struct mx_name next_name(const struct builder *b, const char *role)
{
    struct mx_name name;
    snprintf(name.text, sizeof name.text, "%.100s%s%s_%zu", b->node->name, *role ? "_" : "", role,
             b->graph->value_count);
    utf8_repair(name.text);
    return name;
}

static int add_node(struct builder *b, struct node node, const char *role)
{
    struct mx_name name = next_name(b, role);
    int output = graph_add_value(b->graph, name.text, b->e);
    node.name = name.text;
    node.outputs = &output;
    node.output_count = 1;
    return output < 0 || graph_add_node(b->graph, &node, b->e) < 0 ? -1 : output;
}

static struct operand computed(int value, struct shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dim[axis] < 0)
            shape.dim[axis] = -1 - axis;
    return (struct operand){.shape = shape, .value = value, .value_shape = shape};
}

/* In ONNX's Reshape, 0 copies the dimension at the same axis and one -1 takes what is left. */
static int add_reshape(struct builder *b, const struct operand *operand)
{
    int64_t target[MAX_RANK];
    int inferred = 0;
    for (int axis = 0; axis < operand->shape.rank; axis++) {
        int64_t dim = operand->shape.dim[axis];
        target[axis] = dim >= 0 ? dim : dim == -1 - axis ? 0 : -1;
        inferred += target[axis] < 0;
    }
    if (inferred > 1)
        return fail(b->e, ERR_UNSUPPORTED_MODEL,
                    "its input is reshaped from %s to %s, which moves two free dimensions",
                    shape_text(&operand->value_shape).text, shape_text(&operand->shape).text);
    const struct tensor shape = {DTYPE_INT64, {1, {operand->shape.rank}}, target};
    int inputs[] = {operand->value,
                    graph_add_constant(b->graph, next_name(b, "shape").text, &shape, b->e)};
    if (inputs[1] < 0)
        return -1;
    return add_node(b, (struct node){.op = "Reshape", .inputs = inputs, .input_count = 2}, "input");
}

int builder_value(struct builder *b, struct operand *operand)
{
    if (operand->kind == OPERAND_ZEROS)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "_zeros is supported only as the state of an RNN");
    if (operand->value != NO_VALUE && shape_equal(&operand->shape, &operand->value_shape))
        return operand->value;
    if (operand->kind == OPERAND_WEIGHTS) {
        operand->value_shape = operand->shape;
        return operand->value = builder_constant(b, "weights", operand->shape, operand->weights);
    }
    *operand = computed(add_reshape(b, operand), operand->shape);
    return operand->value;
}

int builder_constant(struct builder *b, const char *role, struct shape shape, const float *weights)
{
    const struct tensor tensor = {DTYPE_FLOAT32, shape, (void *)weights};
    if (shape_check(&shape, b->e) < 0 || builder_spend(b, shape_elements(&shape)) < 0)
        return -1;
    return graph_add_constant(b->graph, next_name(b, role).text, &tensor, b->e);
}

int builder_emit(struct builder *b, struct node node, struct shape shape)
{
    if (builder_check_shape(b, shape) < 0)
        return -1;
    *b->out = computed(add_node(b, node, ""), shape);
    return b->out->value < 0 ? -1 : 0;
}

int builder_emit_on_inputs(struct builder *b, struct node node, size_t count, struct shape shape)
{
    node.input_count = count;
    node.inputs = pool_alloc(b->pool, count, sizeof *node.inputs);
    if (!node.inputs)
        return fail_no_memory(b->e);
    for (size_t i = 0; i < count; i++) {
        node.inputs[i] = builder_value(b, b->in[i]);
        if (node.inputs[i] < 0)
            return -1;
    }
    return builder_emit(b, node, shape);
}

int builder_spend(struct builder *b, size_t floats)
{
    if (floats > b->weight_budget / sizeof(float))
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "the symbol copies its parameters too often");
    b->weight_budget -= floats * sizeof(float);
    return 0;
}

int builder_expect_inputs(struct builder *b, size_t count)
{
    if (b->node->input_count == count)
        return 0;
    return fail(b->e, ERR_BAD_MODEL, "it has %zu inputs, need %zu", b->node->input_count, count);
}

int builder_expect_rank(struct builder *b, const struct operand *operand, int rank)
{
    if (operand->shape.rank == rank)
        return 0;
    return fail(b->e, ERR_UNSUPPORTED_MODEL, "its input has shape %s, need rank %d",
                shape_text(&operand->shape).text, rank);
}

int builder_expect_weights(struct builder *b, size_t input, struct shape shape)
{
    const struct operand *operand = b->in[input];
    if (operand->kind != OPERAND_WEIGHTS)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "input %zu is not a parameter", input);
    bool fits = operand->shape.rank == shape.rank;
    for (int axis = 0; fits && axis < shape.rank; axis++)
        fits = shape.dim[axis] < 0 || shape.dim[axis] == operand->shape.dim[axis];
    if (fits)
        return 0;
    return fail(b->e, ERR_BAD_MODEL,
                "input %zu has shape %s, need %s; are the parameters those of this symbol?", input,
                shape_text(&operand->shape).text, shape_text(&shape).text);
}

int builder_check_shape(struct builder *b, struct shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dim[axis] = MAX(shape.dim[axis], 1);
    return shape_check(&shape, b->e);
}

int builder_axis(struct builder *b, int64_t *axis, int rank)
{
    if (*axis < -rank || *axis >= rank)
        return fail(b->e, ERR_BAD_MODEL, "axis %" PRId64 " is outside rank %d", *axis, rank);
    *axis += *axis < 0 ? rank : 0;
    return 0;
}

int64_t builder_span(const struct shape *shape, int from, int to)
{
    int64_t product = 1;
    for (int axis = from; axis < to; axis++) {
        int64_t dim = shape->dim[axis];
        if (product == 1 || dim == 1 || (product > 0 && dim > 0))
            product *= dim; /* times 1, a free dimension stays the one it is */
        else
            product = FREE;
    }
    return product;
}
