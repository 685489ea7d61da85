#include "nn/ops/table.h"

#include "nn/ops/walk.h"

static const struct op *const families[] = {
    batchnorm_ops, binary_ops,  cast_ops,   constant_ops, conv_ops,    deconv_ops,  gather_ops,
    layernorm_ops, list_ops,    logic_ops,  pad_ops,      pool_ops,    product_ops, recurrent_ops,
    reduce_ops,    reshape_ops, resize_ops, slice_ops,    softmax_ops, unary_ops,
};

static void copy_run(const struct task *t)
{
    view_copy(t->out, t->in);
}

const struct op op_copy = {.name = "Copy", .run = copy_run};

const struct op *op_at(size_t index)
{
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (const struct op *op = families[family]; op->name; op++)
            if (index-- == 0)
                return op;
    return NULL;
}

const struct op *op_find(const char *name)
{
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (const struct op *op = families[family]; op->name; op++)
            if (op_is(op, name))
                return op;
    return NULL;
}

/* The letter after "name:" in the operator's list, or 0. */
static char declared_type(const struct op *op, const char *name)
{
    size_t length = strlen(name);
    for (const char *entry = op->attributes; entry && *entry;) {
        size_t entry_length = strcspn(entry, ":");
        if (entry_length == length && memcmp(entry, name, length) == 0)
            return entry[length + 1];
        entry += entry_length + 2;
        entry += *entry == ' ';
    }
    return 0;
}

int op_check_node(const struct op *op, const struct node *node, struct error *e)
{
    static const char letters[] = {
        [ATTRIBUTE_FLOAT] = 'f',  [ATTRIBUTE_INT] = 'i',  [ATTRIBUTE_STRING] = 's',
        [ATTRIBUTE_FLOATS] = 'F', [ATTRIBUTE_INTS] = 'I', [ATTRIBUTE_STRINGS] = 'S',
        [ATTRIBUTE_TENSOR] = 't',
    };
    for (size_t i = 0; i < node->attribute_count; i++) {
        const struct attribute *attribute = &node->attributes[i];
        char type = declared_type(op, attribute->name);
        if (!type)
            return fail(e, ERR_UNSUPPORTED_MODEL, "attribute '%s' is not supported",
                        attribute->name);
        if (type != letters[attribute->type])
            return fail(e, ERR_BAD_MODEL, "attribute '%s' has the wrong type", attribute->name);
    }
    if (node->input_count > op->max_inputs)
        return fail(e, ERR_UNSUPPORTED_MODEL, "has %zu inputs; at most %zu are supported",
                    node->input_count, op->max_inputs);
    size_t needed = MAX(op->min_inputs, op->max_inputs == VARIADIC ? node->input_count : 0);
    for (size_t i = 0; i < needed; i++)
        if (i >= node->input_count || node->inputs[i] == NO_VALUE)
            return fail(e, ERR_BAD_MODEL, "input %zu is missing", i);
    return 0;
}
