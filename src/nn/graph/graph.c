#include "nn/graph/graph.h"

#include <stdlib.h>
#include <string.h>

struct graph *graph_new(int opset)
{
    struct graph *graph = calloc(1, sizeof *graph);
    if (graph)
        graph->opset = opset;
    return graph;
}

static void *duplicate(const void *data, size_t size)
{
    void *copy = calloc(1, size + 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

struct graph *graph_copy(const struct graph *graph, struct error *e)
{
    struct graph *copy = duplicate(graph, sizeof *graph);
    bool whole = copy;
    if (copy) {
        copy->pool = (struct pool){0};
        copy->nodes = duplicate(graph->nodes, graph->node_count * sizeof *graph->nodes);
        copy->values = duplicate(graph->values, graph->value_count * sizeof *graph->values);
        copy->inputs = duplicate(graph->inputs, graph->input_count * sizeof *graph->inputs);
        copy->outputs = duplicate(graph->outputs, graph->output_count * sizeof *graph->outputs);
        copy->value_count = copy->values ? graph->value_count : 0;
        whole = copy->nodes && copy->values && copy->inputs && copy->outputs;
    }
    for (size_t i = 0; copy && i < copy->value_count; i++) {
        struct tensor *tensor = &copy->values[i].tensor;
        if (tensor->data && !(tensor->data = duplicate(tensor->data, tensor_bytes(tensor))))
            whole = false;
    }
    if (whole)
        return copy;
    graph_free(copy);
    (void)fail_no_memory(e);
    return NULL;
}

size_t graph_bytes(const struct graph *graph)
{
    size_t bytes = 0;
    for (size_t i = 0; i < graph->value_count; i++)
        if (graph->values[i].tensor.data)
            bytes += tensor_bytes(&graph->values[i].tensor);
    return bytes;
}

void graph_drop_constants(struct graph *graph)
{
    for (size_t i = 0; i < graph->value_count; i++)
        tensor_free(&graph->values[i].tensor);
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    graph_drop_constants(graph);
    free(graph->nodes);
    free(graph->values);
    free(graph->inputs);
    free(graph->outputs);
    pool_free(&graph->pool);
    free(graph);
}

/* Makes room for one more item, doubling whenever the count is a power of two. */
static void *grow(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : realloc(items, (count ? 2 * count : 1) * size);
}

int graph_add_value(struct graph *graph, const char *name, struct error *e)
{
    if (graph->value_count == GRAPH_MAX_VALUES)
        return fail(e, ERR_UNSUPPORTED_MODEL, "more than the limit of %d values", GRAPH_MAX_VALUES);
    name = pool_strdup(&graph->pool, name);
    struct value *values = name ? grow(graph->values, graph->value_count, sizeof *values) : NULL;
    if (!values)
        return fail_no_memory(e);
    graph->values = values;
    values[graph->value_count] = (struct value){.name = name, .tensor.shape.rank = -1};
    return (int)graph->value_count++;
}

int graph_add_constant(struct graph *graph, const char *name, const struct tensor *tensor,
                       struct error *e)
{
    struct tensor copy = *tensor;
    if (tensor_alloc(&copy, e) < 0)
        return -1;
    if (tensor->data)
        memcpy(copy.data, tensor->data, tensor_bytes(tensor));
    int value = graph_add_value(graph, name, e);
    if (value < 0)
        tensor_free(&copy);
    else
        graph->values[value].tensor = copy;
    return value;
}

static const struct tensor *copy_tensor(struct pool *pool, const struct tensor *tensor)
{
    struct tensor *copy = pool_copy(pool, tensor, sizeof *tensor);
    if (copy)
        copy->data = pool_copy(pool, tensor->data, tensor_bytes(tensor));
    return copy && copy->data ? copy : NULL;
}

static const char *const *copy_strings(struct pool *pool, const char *const *strings, size_t count)
{
    const char **copy = pool_alloc(pool, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = pool_strdup(pool, strings[i]);
        if (!copy[i])
            return NULL;
    }
    return copy;
}

/* Moves what the attribute points to into the pool. */
static bool adopt_attribute(struct pool *pool, struct attribute *a)
{
    a->name = pool_strdup(pool, a->name);
    if (!a->name)
        return false;
    switch (a->type) {
    case ATTRIBUTE_STRING:
        return (a->s = pool_strdup(pool, a->s));
    case ATTRIBUTE_TENSOR:
        return (a->t = copy_tensor(pool, a->t));
    case ATTRIBUTE_FLOATS:
        return (a->floats = pool_copy(pool, a->floats, a->count * sizeof *a->floats));
    case ATTRIBUTE_INTS:
        return (a->ints = pool_copy(pool, a->ints, a->count * sizeof *a->ints));
    case ATTRIBUTE_STRINGS:
        return (a->strings = copy_strings(pool, a->strings, a->count));
    default:
        return true;
    }
}

int graph_add_node(struct graph *graph, const struct node *node, struct error *e)
{
    if (graph->node_count == GRAPH_MAX_NODES)
        return fail(e, ERR_UNSUPPORTED_MODEL, "more than the limit of %d nodes", GRAPH_MAX_NODES);
    struct pool *pool = &graph->pool;
    struct attribute *attributes =
        pool_copy(pool, node->attributes, node->attribute_count * sizeof *attributes);
    struct node copy = *node;
    copy.name = pool_strdup(pool, node->name);
    copy.op = pool_strdup(pool, node->op);
    copy.inputs = pool_copy(pool, node->inputs, node->input_count * sizeof *node->inputs);
    copy.outputs = pool_copy(pool, node->outputs, node->output_count * sizeof *node->outputs);
    copy.attributes = attributes;
    bool copied = attributes && copy.name && copy.op && copy.inputs && copy.outputs;
    for (size_t i = 0; copied && i < node->attribute_count; i++)
        copied = adopt_attribute(pool, &attributes[i]);
    struct node *nodes = copied ? grow(graph->nodes, graph->node_count, sizeof *nodes) : NULL;
    if (!nodes)
        return fail_no_memory(e);
    graph->nodes = nodes;
    nodes[graph->node_count++] = copy;
    return 0;
}

static int append_index(int **list, size_t *count, int value, struct error *e)
{
    int *grown = grow(*list, *count, sizeof *grown);
    if (!grown)
        return fail_no_memory(e);
    grown[(*count)++] = value;
    *list = grown;
    return 0;
}

int graph_add_input(struct graph *graph, int value, struct error *e)
{
    return append_index(&graph->inputs, &graph->input_count, value, e);
}

int graph_add_output(struct graph *graph, int value, struct error *e)
{
    return append_index(&graph->outputs, &graph->output_count, value, e);
}

int graph_add_metadata(struct graph *graph, const char *key, const char *text, struct error *e)
{
    struct property *property = pool_alloc(&graph->pool, 1, sizeof *property);
    key = pool_strdup(&graph->pool, key);
    text = pool_strdup(&graph->pool, text);
    if (!property || !key || !text)
        return fail_no_memory(e);
    *property = (struct property){key, text, graph->metadata};
    graph->metadata = property;
    return 0;
}

const char *graph_metadata(const struct graph *graph, const char *key)
{
    for (const struct property *property = graph->metadata; property; property = property->next)
        if (strcmp(property->key, key) == 0)
            return property->text;
    return NULL;
}

const struct attribute *node_attribute(const struct node *node, const char *name)
{
    for (size_t i = 0; i < node->attribute_count; i++)
        if (strcmp(node->attributes[i].name, name) == 0)
            return &node->attributes[i];
    return NULL;
}
