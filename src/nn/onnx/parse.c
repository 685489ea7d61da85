#include "nn/onnx/read.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "nn/onnx/external.h"
#include "sys/file.h"

/* Resolves names while the graph is built. */
struct import {
    struct graph *graph;
    const char *path; /* or NULL */
    void *names;      /* a tsearch tree of struct name */
    struct pool pool;
    struct error *e;
};

struct name {
    const char *text;
    int value;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool is_standard_domain(const char *domain)
{
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

static int find_value(const struct import *r, const char *text)
{
    struct name **found = tfind(&(struct name){or_empty(text), 0}, &r->names, compare_names);
    return found ? (*found)->value : NO_VALUE;
}

static int define_value(struct import *r, const char *text)
{
    if (!text || !*text)
        return fail(r->e, ERR_BAD_MODEL, "a tensor has no name");
    if (find_value(r, text) != NO_VALUE)
        return fail(r->e, ERR_BAD_MODEL, "'%s' is defined twice", text);
    int value = graph_add_value(r->graph, text, r->e);
    if (value < 0)
        return -1;
    struct name *name = pool_copy(&r->pool, &(struct name){text, value}, sizeof *name);
    return name && tsearch(name, &r->names, compare_names) ? value : fail_no_memory(r->e);
}

static int read_initializer(struct import *r, Pb__Tensor *message)
{
    int value = define_value(r, message->name);
    if (value < 0 || message_take_tensor(message, &r->graph->values[value].tensor, r->e) < 0)
        return fail_in(r->e, "initializer '%s'", or_empty(message->name));
    return 0;
}

static int read_declaration(const Pb__ValueInfo *info, struct tensor *tensor, struct error *e)
{
    if (!info->type)
        return 0;
    const Pb__TensorType *type = info->type->tensor_type;
    if (!type)
        return fail(e, ERR_UNSUPPORTED_MODEL, "only tensors are supported, not sequences or maps");
    if (!dtype_suits_files(type->elem_type))
        return fail(e, ERR_UNSUPPORTED_MODEL, "type %s is not supported",
                    dtype_name(type->elem_type));
    if (tensor->data)
        return 0;
    tensor->type = (enum dtype)type->elem_type;
    if (!type->shape)
        return 0;
    if (type->shape->n_dim > MAX_RANK)
        return fail(e, ERR_UNSUPPORTED_MODEL, "rank %zu is past the limit of %d",
                    type->shape->n_dim, MAX_RANK);
    tensor->shape.rank = (int)type->shape->n_dim;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        int64_t dim = type->shape->dim[axis]->dim_value;
        tensor->shape.dim[axis] = dim > 0 ? dim : -1; /* exporters write 0 and -1 for "any" */
    }
    return 0;
}

static int read_input(struct import *r, const Pb__ValueInfo *info)
{
    int value = find_value(r, info->name);
    if (value != NO_VALUE && r->graph->values[value].tensor.data)
        return 0; /* older exporters list the initializers as inputs too */
    value = define_value(r, info->name);
    if (value < 0 || read_declaration(info, &r->graph->values[value].tensor, r->e) < 0)
        return fail_in(r->e, "input '%s'", or_empty(info->name));
    if (!info->type)
        return fail(r->e, ERR_BAD_MODEL, "input '%s' has no type", info->name);
    return graph_add_input(r->graph, value, r->e);
}

static int read_output(struct import *r, const Pb__ValueInfo *info)
{
    int value = find_value(r, info->name);
    if (value == NO_VALUE)
        return fail(r->e, ERR_BAD_MODEL, "nothing makes the output '%s'", or_empty(info->name));
    struct tensor *tensor = &r->graph->values[value].tensor, declared = *tensor;
    if (read_declaration(info, &declared, r->e) < 0)
        return fail_in(r->e, "output '%s'", info->name);
    if (tensor->type == DTYPE_NONE)
        *tensor = declared;
    return graph_add_output(r->graph, value, r->e);
}

/* A tensor in an attribute is moved into the reader's pool. */
static const struct tensor *read_pooled_tensor(struct import *r, Pb__Tensor *message)
{
    struct tensor tensor;
    if (message_take_tensor(message, &tensor, r->e) < 0)
        return NULL;
    struct tensor *copy = pool_copy(&r->pool, &tensor, sizeof tensor);
    if (copy)
        copy->data = pool_copy(&r->pool, tensor.data, tensor_bytes(&tensor));
    tensor_free(&tensor);
    if (copy && copy->data)
        return copy;
    (void)fail_no_memory(r->e);
    return NULL;
}

static int read_attribute(struct import *r, const Pb__Attribute *message, struct attribute *a)
{
    *a = (struct attribute){.name = or_empty(message->name), .type = message->type};
    switch (message->type) {
    case ATTRIBUTE_FLOAT:
        a->f = message->f;
        return 0;
    case ATTRIBUTE_INT:
        a->i = message->i;
        return 0;
    case ATTRIBUTE_STRING:
        a->s = or_empty(message->s);
        return 0;
    case ATTRIBUTE_TENSOR:
        if (!message->t)
            return fail(r->e, ERR_BAD_MODEL, "its tensor is missing");
        a->t = read_pooled_tensor(r, message->t);
        return a->t ? 0 : -1;
    case ATTRIBUTE_FLOATS:
        a->floats = message->floats;
        a->count = message->n_floats;
        return 0;
    case ATTRIBUTE_INTS:
        a->ints = message->ints;
        a->count = message->n_ints;
        return 0;
    case ATTRIBUTE_STRINGS:
        a->strings = (const char *const *)message->strings;
        a->count = message->n_strings;
        return 0;
    default:
        return fail(r->e, ERR_UNSUPPORTED_MODEL,
                    "only numbers, strings and dense tensors are supported, not subgraphs");
    }
}

static int read_connections(struct import *r, const Pb__Node *message, const struct node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        node->inputs[i] = find_value(r, message->input[i]);
        if (node->inputs[i] == NO_VALUE && *message->input[i])
            return fail(r->e, ERR_BAD_MODEL, "no earlier node makes its input '%s'",
                        message->input[i]);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        node->outputs[i] = *message->output[i] ? define_value(r, message->output[i]) : NO_VALUE;
        if (node->outputs[i] < 0 && *message->output[i])
            return -1;
    }
    return 0;
}

static const char *node_name(const Pb__Node *message)
{
    return message->name && *message->name ? message->name
           : message->n_output > 0         ? message->output[0]
                                           : "";
}

static int read_node(struct import *r, const Pb__Node *message)
{
    if (!is_standard_domain(message->domain))
        return fail(r->e, ERR_UNSUPPORTED_MODEL, "operators of the domain '%s' are not supported",
                    message->domain);
    struct attribute *attributes = pool_alloc(&r->pool, message->n_attribute, sizeof *attributes);
    struct node node = {
        .name = node_name(message),
        .op = or_empty(message->op_type),
        .input_count = message->n_input,
        .output_count = message->n_output,
        .attribute_count = message->n_attribute,
        .inputs = pool_alloc(&r->pool, message->n_input, sizeof *node.inputs),
        .outputs = pool_alloc(&r->pool, message->n_output, sizeof *node.outputs),
        .attributes = attributes,
    };
    if (!attributes || !node.inputs || !node.outputs)
        return fail_no_memory(r->e);
    for (size_t i = 0; i < node.attribute_count; i++)
        if (read_attribute(r, message->attribute[i], &attributes[i]) < 0)
            return fail_in(r->e, "attribute '%s'", attributes[i].name);
    if (read_connections(r, message, &node) < 0)
        return -1;
    return graph_add_node(r->graph, &node, r->e);
}

static int read_graph(struct import *r, const Pb__Graph *message)
{
    for (size_t i = 0; i < message->n_initializer; i++)
        if (read_initializer(r, message->initializer[i]) < 0)
            return -1;
    for (size_t i = 0; i < message->n_input; i++)
        if (read_input(r, message->input[i]) < 0)
            return -1;
    for (size_t i = 0; i < message->n_node; i++)
        if (read_node(r, message->node[i]) < 0)
            return fail_in(r->e, "node '%s' (%s)", node_name(message->node[i]),
                           or_empty(message->node[i]->op_type));
    for (size_t i = 0; i < message->n_output; i++)
        if (read_output(r, message->output[i]) < 0)
            return -1;
    return message->n_output > 0 ? 0 : fail(r->e, ERR_BAD_MODEL, "the graph has no output");
}

static int read_model(struct import *r, const Pb__Model *model)
{
    if (!model->graph)
        return fail(r->e, ERR_BAD_MODEL, "not an ONNX model: it holds no graph");
    if ((r->path && external_load(model->graph, r->path, ONNX_MAX_BYTES, r->e) < 0) ||
        read_graph(r, model->graph) < 0)
        return -1;
    for (size_t i = 0; i < model->n_opset_import; i++)
        if (is_standard_domain(model->opset_import[i]->domain))
            r->graph->opset = (int)MIN(MAX(model->opset_import[i]->version, 0), INT_MAX);
    if (r->graph->opset == 0)
        return fail(r->e, ERR_BAD_MODEL, "the model names no opset; it may be cut short");
    for (size_t i = 0; i < model->n_metadata_props; i++)
        if (graph_add_metadata(r->graph, or_empty(model->metadata_props[i]->key),
                               or_empty(model->metadata_props[i]->value), r->e) < 0)
            return -1;
    return 0;
}

static void keep(void *name)
{
    (void)name;
}

static struct graph *read_bytes(const void *bytes, size_t size, const char *path, struct error *e)
{
    Pb__Model *model = message_unpack(&pb__model__descriptor, bytes, size, e);
    if (!model)
        return NULL;
    struct import r = {.graph = graph_new(0), .path = path, .e = e};
    int status = r.graph ? read_model(&r, model) : fail_no_memory(e);
    tdestroy(r.names, keep);
    pool_free(&r.pool);
    message_free(model);
    if (status == 0)
        return r.graph;
    graph_free(r.graph);
    return NULL;
}

struct graph *onnx_read(const void *bytes, size_t size, struct error *e)
{
    return read_bytes(bytes, size, NULL, e);
}

struct graph *onnx_read_file(const char *path, struct error *e)
{
    struct buffer file;
    if (file_read(path, ONNX_MAX_BYTES, &file, e) < 0)
        return NULL;
    struct graph *graph = read_bytes(file.data, file.size, path, e);
    buffer_free(&file);
    if (!graph)
        error_prefix(e, "%s", path);
    return graph;
}

int onnx_read_tensor(const void *bytes, size_t size, struct tensor *out, struct error *e)
{
    Pb__Tensor *message = message_unpack(&pb__tensor__descriptor, bytes, size, e);
    if (!message)
        return -1;
    int status = message_take_tensor(message, out, e);
    message_free(message);
    return status;
}
