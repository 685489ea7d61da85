/* Builds protobuf-c's messages in a pool, pointing into the graph, and packs them. */
#include "nn/onnx/write.h"

#include "nn/onnx/schema.pb-c.h"

enum { IR_VERSION = 7 }; /* the one that came with opset 13 */

struct writer {
    const struct graph *graph;
    struct pool pool;
    bool failed;
};

static void *new_list(struct writer *w, size_t count)
{
    void *list = pool_alloc(&w->pool, count, sizeof(void *));
    w->failed |= !list;
    return list;
}

static void *keep(struct writer *w, const void *message, size_t size)
{
    void *copy = pool_copy(&w->pool, message, size);
    w->failed |= !copy;
    return copy;
}

static Pb__Tensor *write_tensor(struct writer *w, const char *name, const struct tensor *tensor)
{
    Pb__Tensor out = PB__TENSOR__INIT;
    out.name = (char *)name;
    out.n_dims = (size_t)tensor->shape.rank;
    out.dims = (int64_t *)tensor->shape.dim;
    out.has_data_type = out.has_raw_data = true;
    out.data_type = (int32_t)tensor->type;
    out.raw_data = (ProtobufCBinaryData){tensor_bytes(tensor), tensor->data};
    return keep(w, &out, sizeof out);
}

static Pb__Attribute *write_attribute(struct writer *w, const struct attribute *a)
{
    Pb__Attribute out = PB__ATTRIBUTE__INIT;
    out.name = (char *)a->name;
    out.has_type = true;
    out.type = (int32_t)a->type;
    switch (a->type) {
    case ATTRIBUTE_FLOAT:
        out.has_f = true;
        out.f = a->f;
        break;
    case ATTRIBUTE_INT:
        out.has_i = true;
        out.i = a->i;
        break;
    case ATTRIBUTE_STRING:
        out.s = (char *)a->s;
        break;
    case ATTRIBUTE_TENSOR:
        out.t = write_tensor(w, NULL, a->t);
        break;
    case ATTRIBUTE_FLOATS:
        out.n_floats = a->count;
        out.floats = (float *)a->floats;
        break;
    case ATTRIBUTE_INTS:
        out.n_ints = a->count;
        out.ints = (int64_t *)a->ints;
        break;
    case ATTRIBUTE_STRINGS:
        out.n_strings = a->count;
        out.strings = (char **)a->strings;
        break;
    }
    return keep(w, &out, sizeof out);
}

static char **write_names(struct writer *w, const int *values, size_t count)
{
    const char **names = new_list(w, count);
    for (size_t i = 0; names && i < count; i++)
        names[i] = values[i] == NO_VALUE ? "" : w->graph->values[values[i]].name;
    return (char **)names;
}

static Pb__Node *write_node(struct writer *w, const struct node *node)
{
    Pb__Node out = PB__NODE__INIT;
    out.name = (char *)node->name;
    out.op_type = (char *)node->op;
    out.n_input = node->input_count;
    out.input = write_names(w, node->inputs, node->input_count);
    out.n_output = node->output_count;
    out.output = write_names(w, node->outputs, node->output_count);
    out.n_attribute = node->attribute_count;
    out.attribute = new_list(w, out.n_attribute);
    for (size_t i = 0; out.attribute && i < out.n_attribute; i++)
        out.attribute[i] = write_attribute(w, &node->attributes[i]);
    return keep(w, &out, sizeof out);
}

static Pb__Shape *write_shape(struct writer *w, const struct shape *shape)
{
    Pb__Shape out = PB__SHAPE__INIT;
    out.n_dim = (size_t)shape->rank;
    out.dim = new_list(w, out.n_dim);
    for (size_t axis = 0; out.dim && axis < out.n_dim; axis++) {
        Pb__Dimension dim = PB__DIMENSION__INIT;
        dim.has_dim_value = shape->dim[axis] >= 0;
        dim.dim_value = shape->dim[axis];
        out.dim[axis] = keep(w, &dim, sizeof dim);
    }
    return keep(w, &out, sizeof out);
}

static Pb__ValueInfo *write_declaration(struct writer *w, const struct value *value)
{
    Pb__TensorType tensor = PB__TENSOR_TYPE__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = (int32_t)value->tensor.type;
    if (value->tensor.shape.rank >= 0)
        tensor.shape = write_shape(w, &value->tensor.shape);
    Pb__Type type = PB__TYPE__INIT;
    type.tensor_type = keep(w, &tensor, sizeof tensor);
    Pb__ValueInfo out = PB__VALUE_INFO__INIT;
    out.name = (char *)value->name;
    out.type = keep(w, &type, sizeof type);
    return keep(w, &out, sizeof out);
}

static Pb__ValueInfo **write_declarations(struct writer *w, const int *values, size_t count)
{
    Pb__ValueInfo **list = new_list(w, count);
    for (size_t i = 0; list && i < count; i++)
        list[i] = write_declaration(w, &w->graph->values[values[i]]);
    return list;
}

static Pb__Graph *write_graph(struct writer *w)
{
    const struct graph *graph = w->graph;
    Pb__Graph out = PB__GRAPH__INIT;
    out.name = "main";
    out.n_node = graph->node_count;
    out.node = new_list(w, out.n_node);
    for (size_t i = 0; out.node && i < out.n_node; i++)
        out.node[i] = write_node(w, &graph->nodes[i]);
    out.initializer = new_list(w, graph->value_count);
    for (size_t i = 0; out.initializer && i < graph->value_count; i++) {
        const struct value *value = &graph->values[i];
        if (value->tensor.data)
            out.initializer[out.n_initializer++] = write_tensor(w, value->name, &value->tensor);
    }
    out.n_input = graph->input_count;
    out.input = write_declarations(w, graph->inputs, graph->input_count);
    out.n_output = graph->output_count;
    out.output = write_declarations(w, graph->outputs, graph->output_count);
    return keep(w, &out, sizeof out);
}

static void write_metadata(struct writer *w, Pb__Model *model)
{
    size_t count = 0;
    for (const struct property *p = w->graph->metadata; p; p = p->next)
        count++;
    model->metadata_props = new_list(w, count);
    for (const struct property *p = w->graph->metadata; model->metadata_props && p; p = p->next) {
        Pb__Property out = PB__PROPERTY__INIT;
        out.key = (char *)p->key;
        out.value = (char *)p->text;
        model->metadata_props[model->n_metadata_props++] = keep(w, &out, sizeof out);
    }
}

int onnx_write(const struct graph *graph, struct buffer *out, struct error *e)
{
    struct writer w = {.graph = graph};
    Pb__OperatorSet opset = PB__OPERATOR_SET__INIT, *opsets[] = {&opset};
    opset.domain = "";
    opset.has_version = true;
    opset.version = graph->opset;

    Pb__Model model = PB__MODEL__INIT;
    model.has_ir_version = true;
    model.ir_version = IR_VERSION;
    model.producer_name = PACKAGE_NAME;
    model.n_opset_import = COUNT_OF(opsets);
    model.opset_import = opsets;
    model.graph = write_graph(&w);
    write_metadata(&w, &model);

    bool ready = !w.failed && buffer_reserve(out, pb__model__get_packed_size(&model));
    if (ready) {
        out->size += pb__model__pack(&model, (uint8_t *)out->data + out->size);
        out->data[out->size] = '\0';
    }
    pool_free(&w.pool);
    return ready ? 0 : fail_no_memory(e);
}
