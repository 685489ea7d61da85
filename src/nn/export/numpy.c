/* Each node becomes a call of the function that operators.py.in has for its operator. */
#include "nn/export/numpy.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <math.h>
#include <stdio.h>

#include "nn/export/npz.h"
#include "nn/export/source.h"
#include "nn/ops/table.h"

enum { NUMBERS_A_LINE = 6, NAME_BYTES = 64 };

static const char operators_text[] = {
#include "nn/export/operators.py.in.inc"
    0};

static const char check_text[] =
    "\nchanged = [name for name in sorted(set(SUMS) | set(model.WEIGHTS)) if name not in "
    "model.WEIGHTS\n"
    "           or zlib.crc32(model.WEIGHTS[name].tobytes()) != SUMS.get(name)]\n"
    "if changed:\n"
    "    sys.exit(\"changed weights: \" + \", \".join(changed))\n"
    "output = model.run(INPUT)\n"
    "if output.shape != EXPECTED.shape:\n"
    "    sys.exit(\"the output has the shape %s, expected %s\" % (output.shape, EXPECTED.shape))\n"
    "wrong = np.sum(~np.isclose(output, EXPECTED, RELATIVE, ABSOLUTE, equal_nan=True))\n"
    "print(\"%d of %d outputs differ\" % (wrong, output.size))\n"
    "sys.exit(int(wrong > 0))\n";

struct script {
    const struct graph *graph;
    struct buffer *model, *check;
    struct npz weights;
};

static void write_float(struct buffer *out, float value)
{
    buffer_printf(out, isfinite(value) ? "%.8e" : "float(\"%f\")", value);
}

static void write_string(struct buffer *out, const char *text)
{
    buffer_puts(out, "\"");
    for (; *text; text++)
        buffer_printf(out,
                      *text >= ' ' && *text <= '~' && !strchr("\"\\", *text) ? "%c" : "\\x%02x",
                      (unsigned char)*text);
    buffer_puts(out, "\"");
}

static void add_weight(struct script *s, const char *name, const struct tensor *tensor)
{
    npz_add(&s->weights, name, tensor);
    buffer_printf(s->check, "    \"%s\": 0x%08" PRIx32 ",\n", name,
                  libdeflate_crc32(0, tensor->data, tensor_bytes(tensor)));
}

static void write_value(const struct script *s, int value)
{
    if (value == NO_VALUE)
        buffer_puts(s->model, "None");
    else
        buffer_printf(s->model, s->graph->values[value].tensor.data ? "WEIGHTS[\"v%d\"]" : "v%d",
                      value);
}

/* Its name is one of those that the operator's row lists. */
static void write_attribute(struct script *s, const struct attribute *a)
{
    struct buffer *out = s->model;
    char name[NAME_BYTES];
    buffer_printf(out, "%s=%s", a->name, a->type >= ATTRIBUTE_FLOATS ? "[" : "");
    if (a->type == ATTRIBUTE_FLOAT)
        write_float(out, a->f);
    else if (a->type == ATTRIBUTE_INT)
        buffer_printf(out, "%" PRId64, a->i);
    else if (a->type == ATTRIBUTE_STRING)
        write_string(out, a->s);
    if (a->type == ATTRIBUTE_TENSOR) {
        snprintf(name, sizeof name, "a%zu", s->weights.count);
        add_weight(s, name, a->t);
        buffer_printf(out, "WEIGHTS[\"%s\"]", name);
    }
    for (size_t i = 0; a->type >= ATTRIBUTE_FLOATS && i < a->count; i++) {
        buffer_puts(out, i ? ", " : "");
        if (a->type == ATTRIBUTE_FLOATS)
            write_float(out, a->floats[i]);
        else if (a->type == ATTRIBUTE_INTS)
            buffer_printf(out, "%" PRId64, a->ints[i]);
        else
            write_string(out, a->strings[i]);
    }
    buffer_puts(out, a->type >= ATTRIBUTE_FLOATS ? "]" : "");
}

static bool is_defined(const struct op *op)
{
    char function[NAME_BYTES], alias[NAME_BYTES];
    snprintf(function, sizeof function, "\ndef %s(", op->name);
    snprintf(alias, sizeof alias, "\n%s = ", op->name);
    return strstr(operators_text, function) || strstr(operators_text, alias);
}

static int write_node(struct script *s, const struct node *node, struct error *e)
{
    const struct op *op = op_find(node->op);
    if (!op || !is_defined(op))
        return fail(e, ERR_UNSUPPORTED_MODEL, "this operator cannot be exported");
    if (op_check_node(op, node, e) < 0)
        return -1;
    /* An operator that can have several outputs returns a list. */
    size_t outputs = MIN(node->output_count, 1 + op->extra_outputs);
    buffer_puts(s->model, "    ");
    for (size_t i = 0; i < outputs; i++) {
        if (node->outputs[i] == NO_VALUE)
            buffer_puts(s->model, "_");
        else
            write_value(s, node->outputs[i]);
        buffer_puts(s->model, op->extra_outputs ? ", " : " = ");
    }
    buffer_printf(s->model, "%s%s(", op->extra_outputs ? "*_ = " : "", op->name);
    const char *separator = "";
    for (size_t i = 0; i < node->input_count + node->attribute_count; i++, separator = ", ") {
        buffer_puts(s->model, separator);
        if (i < node->input_count)
            write_value(s, node->inputs[i]);
        else
            write_attribute(s, &node->attributes[i - node->input_count]);
    }
    if (op->extra_outputs == VARIADIC)
        buffer_printf(s->model, ", count=%zu", outputs);
    buffer_puts(s->model, ")  # ");
    source_comment_text(s->model, node->name);
    buffer_puts(s->model, "\n");
    return 0;
}

static int write_model(struct script *s, struct error *e)
{
    const struct graph *graph = s->graph;
    for (size_t value = 0; value < graph->value_count; value++) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "v%zu", value);
        if (graph->values[value].tensor.data)
            add_weight(s, name, &graph->values[value].tensor);
    }
    buffer_printf(s->model,
                  "%s\n\nOPSET = %d\n\n\ndef run(x):\n    v%d = np.asarray(x, np.float32)\n",
                  operators_text, graph->opset, graph->inputs[0]);
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (write_node(s, node, e) < 0)
            return fail_in(e, "node '%s' (%s)", node->name, node->op);
    buffer_puts(s->model, "    return np.array(");
    write_value(s, graph->outputs[0]);
    buffer_puts(s->model, ", np.float32)\n");
    return 0;
}

static void write_array(struct buffer *out, const char *name, const struct tensor *tensor)
{
    buffer_printf(out, "%s = np.float32([", name);
    for (size_t i = 0; i < shape_elements(&tensor->shape); i++) {
        buffer_puts(out, i % NUMBERS_A_LINE ? " " : "\n    ");
        write_float(out, ((const float *)tensor->data)[i]);
        buffer_puts(out, ",");
    }
    buffer_printf(out, "\n]).reshape(%s)\n", shape_text(&tensor->shape).text);
}

static void write_sample(struct buffer *out, const struct sample *sample)
{
    buffer_printf(out, "}\nRELATIVE, ABSOLUTE = %g, %g\n", sample->relative, sample->absolute);
    write_array(out, "INPUT", &sample->input);
    write_array(out, "EXPECTED", &sample->output);
    buffer_puts(out, check_text);
}

int export_numpy(struct graph *graph, const struct shape *shape, struct exported *out,
                 struct error *e)
{
    *out = (struct exported){{{.name = "model.py"}, {.name = "weights.npz"}, {.name = "check.py"}}};
    struct script s = {graph, &out->files[0].content, .check = &out->files[2].content};
    buffer_puts(s.check,
                "\"\"\"Written by cnocrd export-numpy: checks the weights, and model.run against "
                "cnocrd's answer.\"\"\"\n\nimport sys\nimport zlib\n\nimport model\nimport numpy "
                "as np\n\nSUMS = {\n");
    /* The graph is written first, since a network uses up its weights; it then refuses all that is
     * wrong with it, the number of inputs and outputs too. */
    int status = graph->input_count == 1 && graph->output_count == 1 ? write_model(&s, e) : 0;
    if (npz_finish(&s.weights, &out->files[1].content, e) < 0 || status < 0) {
        graph_free(graph);
        return -1;
    }
    struct sample sample = {0};
    struct network *network = export_network(graph, e);
    status = network ? sample_make(&sample, network, shape, e) : -1;
    if (status == 0)
        write_sample(s.check, &sample);
    sample_free(&sample);
    network_free(network);
    return status;
}
