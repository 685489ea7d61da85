#include "nn/mxnet/translate.h"

#include <string.h>

#include "nn/mxnet/operators.h"

#define INPUT_NAME "data"
#define LAST_NODE "pred_fc"
#define OUTPUT_NAME "softmax_output"

enum { OPSET = 13, LINE_HEIGHT = 32, MAX_WEIGHT_COPIES = 4, SOME = -1 };

static const struct translator {
    const char *op;
    int inputs; /* SOME is at least one */
    int (*translate)(struct builder *b);
} translators[] = {
    {"Activation", 1, translate_activation},
    {"BatchNorm", 5, translate_batchnorm},
    {"Concat", SOME, translate_concat},
    {"Convolution", SOME, translate_convolution},
    {"Dropout", 1, translate_dropout},
    {"FullyConnected", SOME, translate_fully_connected},
    {"Pooling", 1, translate_pooling},
    {"RNN", SOME, translate_rnn},
    {"Reshape", 1, translate_reshape},
    {"_rnn_param_concat", SOME, translate_rnn_param_concat},
    {"_zeros", 0, translate_zeros},
    {"expand_dims", 1, translate_expand_dims},
    {"squeeze", 1, translate_squeeze},
    {"transpose", 1, translate_transpose},
};

static int translate_input(struct builder *b)
{
    if (b->graph->input_count > 0)
        return fail(b->e, ERR_BAD_MODEL, "there are two inputs of this name");
    int value = graph_add_value(b->graph, INPUT_NAME, b->e);
    if (value < 0)
        return -1;
    b->graph->values[value].tensor =
        (struct tensor){.type = DTYPE_FLOAT32, .shape = {4, {-1, 1, LINE_HEIGHT, -1}}};
    const struct shape shape = {4, {-1, 1, LINE_HEIGHT, -4}};
    *b->out = (struct operand){.shape = shape, .value = value, .value_shape = shape};
    return graph_add_input(b->graph, value, b->e);
}

static int translate_variable(struct builder *b, const struct params *params)
{
    if (strcmp(b->node->name, INPUT_NAME) == 0)
        return translate_input(b);
    const struct tensor *tensor = params_find(params, b->node->name);
    if (!tensor)
        return fail(b->e, ERR_BAD_MODEL, "the parameters have no array of this name");
    *b->out = (struct operand){OPERAND_WEIGHTS, tensor->shape, tensor->data, .value = NO_VALUE};
    return 0;
}

static int translate_operator(struct builder *b, struct operand *operands)
{
    const struct symbol_node *node = b->node;
    const struct translator *t = translators, *end = t + COUNT_OF(translators);
    while (t < end && strcmp(t->op, node->op) != 0)
        t++;
    if (t == end)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "this operator is not supported");
    if (builder_expect_inputs(b, t->inputs == SOME ? MAX(node->input_count, 1)
                                                   : (size_t)t->inputs) < 0)
        return -1;
    b->in = pool_alloc(b->pool, node->input_count, sizeof(struct operand *));
    if (!b->in)
        return fail_no_memory(b->e);
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].output != 0)
            return fail(b->e, ERR_UNSUPPORTED_MODEL, "input %zu is not a node's first output", i);
        b->in[i] = &operands[node->inputs[i].node];
    }
    return t->translate(b);
}

static int add_softmax(struct builder *b)
{
    if (b->graph->input_count == 0)
        return fail(b->e, ERR_BAD_MODEL, "it does not depend on '" INPUT_NAME "'");
    if (builder_expect_rank(b, b->out, 2) < 0)
        return -1;
    int scores = builder_value(b, b->out);
    int output = scores < 0 ? -1 : graph_add_value(b->graph, OUTPUT_NAME, b->e);
    if (output < 0)
        return -1;
    b->graph->values[output].tensor =
        (struct tensor){.type = DTYPE_FLOAT32, .shape = {2, {-1, MAX(b->out->shape.dim[1], -1)}}};
    const struct attribute axis = INT_ATTRIBUTE("axis", -1);
    const struct node node = {"softmax", "Softmax", 1, 1, 1, &scores, &output, &axis};
    return graph_add_node(b->graph, &node, b->e) < 0 ? -1
                                                     : graph_add_output(b->graph, output, b->e);
}

/* The loss and whatever else only training needs are left out. */
static void mark_needed(const struct mx_symbol *symbol, size_t last, bool *needed)
{
    needed[last] = true;
    for (size_t i = last; i > 0; i--)
        for (size_t k = 0; needed[i] && k < symbol->nodes[i].input_count; k++)
            needed[symbol->nodes[i].inputs[k].node] = true;
}

static int translate_nodes(struct builder *b, const struct mx_symbol *symbol,
                           const struct params *params)
{
    size_t last = 0;
    while (last < symbol->count && strcmp(symbol->nodes[last].name, LAST_NODE) != 0)
        last++;
    if (last == symbol->count)
        return fail(b->e, ERR_UNSUPPORTED_MODEL,
                    "no node is named '" LAST_NODE "', as the last layer of a CnOCR model is");
    bool *needed = pool_alloc(b->pool, last + 1, sizeof *needed);
    struct operand *operands = pool_alloc(b->pool, last + 1, sizeof *operands);
    if (!needed || !operands)
        return fail_no_memory(b->e);
    mark_needed(symbol, last, needed);
    for (size_t i = 0; i <= last; i++) {
        if (!needed[i])
            continue;
        b->node = &symbol->nodes[i];
        b->out = &operands[i];
        bool variable = strcmp(b->node->op, "null") == 0;
        int status = variable ? translate_variable(b, params) : translate_operator(b, operands);
        if (status < 0 || (i == last && add_softmax(b) < 0))
            return fail_in(b->e, "node '%s' (%s)", b->node->name,
                           variable ? "variable" : b->node->op);
    }
    return 0;
}

struct graph *mxnet_translate(const struct mx_symbol *symbol, const struct params *params,
                              struct error *e)
{
    struct pool pool = {0};
    struct builder b = {.graph = graph_new(OPSET),
                        .pool = &pool,
                        .weight_budget = MAX_WEIGHT_COPIES * params->bytes,
                        .e = e};
    int status = b.graph ? translate_nodes(&b, symbol, params) : fail_no_memory(e);
    pool_free(&pool);
    if (status == 0)
        return b.graph;
    graph_free(b.graph);
    return NULL;
}
