/* The operators that compute, but for the RNN. Defaults are MXNet's. */
#include <inttypes.h>
#include <string.h>

#include "nn/mxnet/operators.h"

struct mx_window {
    struct shape kernel, stride, dilate, pad;
};

static int read_pair(struct builder *b, const char *key, int64_t least, struct shape *pair)
{
    if (symbol_tuple(b->node, key, pair, b->e) < 0)
        return -1;
    if (pair->rank != 2 || pair->dim[0] < least || pair->dim[1] < least)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "%s must be two integers of at least %" PRId64,
                    key, least);
    return 0;
}

/* Also gives the output's shape, with the input's channels. */
static int read_window(struct builder *b, struct mx_window *w, struct shape *shape)
{
    *w = (struct mx_window){.stride = {2, {1, 1}}, .dilate = {2, {1, 1}}, .pad = {2, {0, 0}}};
    if (builder_expect_rank(b, b->in[0], 4) < 0 ||
        symbol_expect(b->node, "layout", "NCHW", b->e) < 0 ||
        read_pair(b, "kernel", 1, &w->kernel) < 0 || read_pair(b, "stride", 1, &w->stride) < 0 ||
        read_pair(b, "dilate", 1, &w->dilate) < 0 || read_pair(b, "pad", 0, &w->pad) < 0)
        return -1;
    *shape = b->in[0]->shape;
    for (int i = 0; i < 2; i++) {
        int64_t *dim = &shape->dim[2 + i];
        int64_t room = *dim + 2 * w->pad.dim[i] - (w->kernel.dim[i] - 1) * w->dilate.dim[i] - 1;
        if (*dim > 0 && room < 0)
            return fail(b->e, ERR_BAD_MODEL, "kernel %s is larger than its input %s",
                        shape_text(&w->kernel).text, shape_text(&b->in[0]->shape).text);
        *dim = *dim < 0 ? FREE : room / w->stride.dim[i] + 1;
        w->pad.dim[2 + i] = w->pad.dim[i]; /* ONNX lists both ends */
    }
    w->pad.rank = 4;
    return 0;
}

/* Checks the inputs after the data: weights of this shape and, unless no_bias, a bias. */
static int expect_weights_and_bias(struct builder *b, struct shape weights)
{
    bool no_bias = false;
    if (weights.dim[0] < 1)
        return fail(b->e, ERR_BAD_MODEL, "its number of outputs is missing or below 1");
    if (symbol_bool(b->node, "no_bias", &no_bias, b->e) < 0 ||
        builder_expect_inputs(b, no_bias ? 2 : 3) < 0 || builder_expect_weights(b, 1, weights) < 0)
        return -1;
    return no_bias ? 0 : builder_expect_weights(b, 2, (struct shape){1, {weights.dim[0]}});
}

int translate_convolution(struct builder *b)
{
    struct mx_window w;
    struct shape shape;
    int64_t filters = 0, groups = 1;
    if (read_window(b, &w, &shape) < 0 || symbol_int(b->node, "num_filter", &filters, b->e) < 0 ||
        symbol_int(b->node, "num_group", &groups, b->e) < 0)
        return -1;
    int64_t channels = shape.dim[1];
    if (groups < 1 || filters % groups != 0 || (channels > 0 && channels % groups != 0))
        return fail(b->e, ERR_BAD_MODEL, "its channels do not make %" PRId64 " groups", groups);
    const struct shape weights = {
        4, {filters, channels < 0 ? FREE : channels / groups, w.kernel.dim[0], w.kernel.dim[1]}};
    if (expect_weights_and_bias(b, weights) < 0)
        return -1;
    const struct attribute attributes[] = {
        INTS_ATTRIBUTE("dilations", w.dilate),    INT_ATTRIBUTE("group", groups),
        INTS_ATTRIBUTE("kernel_shape", w.kernel), INTS_ATTRIBUTE("pads", w.pad),
        INTS_ATTRIBUTE("strides", w.stride),
    };
    struct node node = {
        .op = "Conv", .attributes = attributes, .attribute_count = COUNT_OF(attributes)};
    shape.dim[1] = filters;
    return builder_emit_on_inputs(b, node, b->node->input_count, shape);
}

int translate_pooling(struct builder *b)
{
    struct mx_window w;
    struct shape shape;
    bool count_padding = true, average = strcmp(symbol_text(b->node, "pool_type", ""), "avg") == 0;
    if (symbol_expect_false(b->node, "global_pool", b->e) < 0 ||
        symbol_expect(b->node, "pooling_convention", "valid", b->e) < 0 ||
        symbol_bool(b->node, "count_include_pad", &count_padding, b->e) < 0 ||
        (!average && symbol_expect(b->node, "pool_type", "max", b->e) < 0) ||
        read_window(b, &w, &shape) < 0)
        return -1;
    const struct attribute attributes[] = {
        INTS_ATTRIBUTE("kernel_shape", w.kernel),
        INTS_ATTRIBUTE("pads", w.pad),
        INTS_ATTRIBUTE("strides", w.stride),
        INT_ATTRIBUTE("count_include_pad", count_padding),
    };
    struct node node = {.op = average ? "AveragePool" : "MaxPool",
                        .attributes = attributes,
                        .attribute_count = average ? 4 : 3};
    return builder_emit_on_inputs(b, node, 1, shape);
}

/* Other nodes may take the same operand, so it is not changed in place. */
static int replace_input(struct builder *b, size_t input, struct operand operand)
{
    b->in[input] = pool_copy(b->pool, &operand, sizeof operand);
    return b->in[input] ? 0 : fail_no_memory(b->e);
}

int translate_fully_connected(struct builder *b)
{
    struct operand data = *b->in[0];
    int64_t rows = data.shape.dim[0], columns = builder_span(&data.shape, 1, data.shape.rank);
    int64_t outputs = 0;
    bool flatten = true;
    if (symbol_bool(b->node, "flatten", &flatten, b->e) < 0 ||
        symbol_int(b->node, "num_hidden", &outputs, b->e) < 0 ||
        (!flatten && builder_expect_rank(b, &data, 2) < 0))
        return -1;
    data.shape = (struct shape){2, {rows, columns}};
    if (replace_input(b, 0, data) < 0 ||
        expect_weights_and_bias(b, (struct shape){2, {outputs, columns}}) < 0)
        return -1;
    const struct attribute transposed = INT_ATTRIBUTE("transB", 1);
    struct node node = {.op = "Gemm", .attributes = &transposed, .attribute_count = 1};
    return builder_emit_on_inputs(b, node, b->node->input_count,
                                  (struct shape){2, {rows, outputs}});
}

/* With fix_gamma, MXNet scales by 1 whatever the file holds. */
static int replace_gamma(struct builder *b)
{
    struct shape shape = b->in[1]->shape;
    size_t count = shape_elements(&shape);
    float *ones = pool_alloc(b->pool, count, sizeof *ones);
    if (!ones)
        return fail_no_memory(b->e);
    for (size_t i = 0; i < count; i++)
        ones[i] = 1;
    return replace_input(b, 1, (struct operand){OPERAND_WEIGHTS, shape, ones, .value = NO_VALUE});
}

int translate_batchnorm(struct builder *b)
{
    struct shape shape = b->in[0]->shape;
    struct attribute epsilon = {.name = "epsilon", .type = ATTRIBUTE_FLOAT, .f = 1e-3F};
    bool fix_gamma = true;
    int64_t axis = 1;
    if (symbol_float(b->node, "eps", &epsilon.f, b->e) < 0 ||
        symbol_bool(b->node, "fix_gamma", &fix_gamma, b->e) < 0 ||
        symbol_int(b->node, "axis", &axis, b->e) < 0 || builder_axis(b, &axis, shape.rank) < 0)
        return -1;
    if (axis != 1)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "axis is %" PRId64 "; only 1 is supported", axis);
    for (size_t i = 1; i < 5; i++)
        if (builder_expect_weights(b, i, (struct shape){1, {shape.dim[1]}}) < 0)
            return -1;
    if (fix_gamma && replace_gamma(b) < 0)
        return -1;
    struct node node = {.op = "BatchNormalization", .attributes = &epsilon, .attribute_count = 1};
    return builder_emit_on_inputs(b, node, 5, shape);
}

int translate_activation(struct builder *b)
{
    static const struct {
        const char *mxnet, *onnx;
    } types[] = {{"relu", "Relu"}, {"sigmoid", "Sigmoid"}, {"tanh", "Tanh"}};
    const char *type = symbol_text(b->node, "act_type", "");
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(type, types[i].mxnet) == 0)
            return builder_emit_on_inputs(b, (struct node){.op = types[i].onnx}, 1,
                                          b->in[0]->shape);
    return fail(b->e, ERR_UNSUPPORTED_MODEL, "act_type is '%s', need relu, sigmoid or tanh", type);
}

int translate_concat(struct builder *b)
{
    struct shape shape = b->in[0]->shape;
    struct attribute along = INT_ATTRIBUTE("axis", 1);
    if (symbol_int(b->node, "dim", &along.i, b->e) < 0 || builder_axis(b, &along.i, shape.rank) < 0)
        return -1;
    for (size_t i = 1; i < b->node->input_count; i++) {
        const struct shape *next = &b->in[i]->shape;
        bool fits = next->rank == shape.rank;
        for (int axis = 0; fits && axis < shape.rank; axis++) {
            bool fixed = shape.dim[axis] > 0 && next->dim[axis] > 0;
            if (axis == along.i)
                shape.dim[axis] = fixed ? shape.dim[axis] + next->dim[axis] : FREE;
            else
                fits = !fixed || shape.dim[axis] == next->dim[axis];
        }
        if (!fits)
            return fail(b->e, ERR_BAD_MODEL, "it cannot join %s and %s",
                        shape_text(&b->in[0]->shape).text, shape_text(next).text);
    }
    struct node node = {.op = "Concat", .attributes = &along, .attribute_count = 1};
    return builder_emit_on_inputs(b, node, b->node->input_count, shape);
}
