/* MXNet keeps an RNN's parameters in one vector: for each layer and direction the input weights
 * and the recurrent weights, then, in the same order, all the biases. */
#include <string.h>

#include "nn/mxnet/operators.h"

enum { GATES = 3, MAX_LAYERS = 16, MAX_STATE = 1 << 15 };

struct gru {
    int64_t hidden, directions;
    const float *weights, *biases; /* those of the next layer */
};

int translate_zeros(struct builder *b)
{
    *b->out = (struct operand){.kind = OPERAND_ZEROS, .shape = {1, {FREE}}, .value = NO_VALUE};
    return 0;
}

int translate_rnn_param_concat(struct builder *b)
{
    size_t total = 0;
    for (size_t i = 0; i < b->node->input_count; i++) {
        if (builder_expect_weights(b, i, (struct shape){1, {FREE}}) < 0 ||
            builder_spend(b, (size_t)b->in[i]->shape.dim[0]) < 0)
            return -1;
        total += (size_t)b->in[i]->shape.dim[0];
    }
    float *joined = pool_alloc(b->pool, total, sizeof *joined);
    if (!joined)
        return fail_no_memory(b->e);
    *b->out = (struct operand){OPERAND_WEIGHTS, {1, {(int64_t)total}}, joined, .value = NO_VALUE};
    for (size_t i = 0; i < b->node->input_count; i++) {
        memcpy(joined, b->in[i]->weights, (size_t)b->in[i]->shape.dim[0] * sizeof *joined);
        joined += b->in[i]->shape.dim[0];
    }
    return builder_check_shape(b, b->out->shape);
}

/* Moves three gates of `size` floats each from MXNet's order, reset, update, candidate, into
 * ONNX's, update, reset, candidate. Both pointers advance. */
static void move_gates(float **to, const float **from, size_t size)
{
    static const size_t source[GATES] = {1, 0, 2};
    for (size_t gate = 0; gate < GATES; gate++)
        memcpy(*to + gate * size, *from + source[gate] * size, size * sizeof **to);
    *to += GATES * size;
    *from += GATES * size;
}

/* Adds ONNX's W, R and B. */
static int add_weights(struct builder *b, struct gru *gru, int64_t features, int values[3])
{
    static const char *const roles[] = {"W", "R", "B"};
    const struct shape shapes[] = {{3, {gru->directions, GATES * gru->hidden, features}},
                                   {3, {gru->directions, GATES * gru->hidden, gru->hidden}},
                                   {2, {gru->directions, gru->hidden * 2 * GATES}}};
    float *data[3];
    for (size_t i = 0; i < 3; i++) {
        values[i] = builder_constant(b, roles[i], shapes[i], NULL);
        if (values[i] < 0)
            return -1;
        data[i] = b->graph->values[values[i]].tensor.data;
    }
    for (int64_t direction = 0; direction < gru->directions; direction++) {
        move_gates(&data[0], &gru->weights, (size_t)(gru->hidden * features));
        move_gates(&data[1], &gru->weights, (size_t)(gru->hidden * gru->hidden));
        move_gates(&data[2], &gru->biases, (size_t)gru->hidden);
        move_gates(&data[2], &gru->biases, (size_t)gru->hidden);
    }
    return 0;
}

/* Replaces `*b->out`, [T,N,features], with the layer's output, [T,N,directions * hidden]. */
static int add_layer(struct builder *b, struct gru *gru, int64_t features)
{
    int inputs[4] = {builder_value(b, b->out)};
    if (inputs[0] < 0 || add_weights(b, gru, features, inputs + 1) < 0)
        return -1;
    int64_t steps = b->out->shape.dim[0], batch = b->out->shape.dim[1];
    const char *direction = gru->directions == 2 ? "bidirectional" : "forward";
    const struct attribute attributes[] = {
        {.name = "direction", .type = ATTRIBUTE_STRING, .s = direction},
        INT_ATTRIBUTE("hidden_size", gru->hidden),
        INT_ATTRIBUTE("linear_before_reset", 1),
    };
    struct node node = {.op = "GRU",
                        .inputs = inputs,
                        .input_count = COUNT_OF(inputs),
                        .attributes = attributes,
                        .attribute_count = COUNT_OF(attributes)};
    if (builder_emit(b, node, (struct shape){4, {steps, gru->directions, batch, gru->hidden}}) < 0)
        return -1;

    const struct shape order = {4, {0, 2, 1, 3}};
    const struct attribute perm = INTS_ATTRIBUTE("perm", order);
    inputs[0] = b->out->value;
    node = (struct node){.op = "Transpose",
                         .inputs = inputs,
                         .input_count = 1,
                         .attributes = &perm,
                         .attribute_count = 1};
    if (builder_emit(b, node, (struct shape){4, {steps, batch, gru->directions, gru->hidden}}) < 0)
        return -1;
    b->out->shape.rank = 3;
    b->out->shape.dim[2] = gru->directions * gru->hidden;
    return 0;
}

static int read_settings(struct builder *b, struct gru *gru, int64_t *layers)
{
    bool bidirectional = false;
    if (symbol_expect(b->node, "mode", "gru", b->e) < 0 ||
        symbol_expect(b->node, "projection_size", "None", b->e) < 0 ||
        symbol_expect_false(b->node, "use_sequence_length", b->e) < 0 ||
        symbol_bool(b->node, "bidirectional", &bidirectional, b->e) < 0 ||
        symbol_int(b->node, "state_size", &gru->hidden, b->e) < 0 ||
        symbol_int(b->node, "num_layers", layers, b->e) < 0)
        return -1;
    gru->directions = bidirectional ? 2 : 1;
    if (gru->hidden < 1 || gru->hidden > MAX_STATE || *layers < 1 || *layers > MAX_LAYERS)
        return fail(b->e, ERR_UNSUPPORTED_MODEL,
                    "state_size must be 1 to %d, and num_layers 1 to %d", MAX_STATE, MAX_LAYERS);
    return 0;
}

int translate_rnn(struct builder *b)
{
    struct gru gru = {0};
    int64_t layers = 0;
    if (read_settings(b, &gru, &layers) < 0 || builder_expect_inputs(b, 3) < 0 ||
        builder_expect_rank(b, b->in[0], 3) < 0)
        return -1;
    if (b->in[2]->kind != OPERAND_ZEROS)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "its first state must be _zeros");
    int64_t features = b->in[0]->shape.dim[2];
    if (features < 0)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "the size of its input depends on the image");

    int64_t outputs = gru.directions * gru.hidden, rows = GATES * outputs;
    int64_t weights = rows * (features + (layers - 1) * outputs + layers * gru.hidden);
    if (builder_expect_weights(b, 1, (struct shape){1, {weights + layers * 2 * rows}}) < 0)
        return -1;
    gru.weights = b->in[1]->weights;
    gru.biases = gru.weights + weights;
    *b->out = *b->in[0];
    for (int64_t layer = 0; layer < layers; layer++)
        if (add_layer(b, &gru, layer == 0 ? features : outputs) < 0)
            return -1;
    return 0;
}
