#include "nn/ops/manual.h"

#include <string.h>

#include "nn/ops/table.h"

static void describe_attributes(const char *entry, struct buffer *out)
{
    for (const char *separator = ""; entry && *entry; separator = ", ") {
        int length = (int)strcspn(entry, ":");
        buffer_printf(out, "%s%.*s", separator, length, entry);
        entry += length + 2;
        entry += *entry == ' ';
    }
}

static void describe_inputs(unsigned inputs, size_t count, struct buffer *out)
{
    const char *separator = "";
    for (size_t i = 0; i < MIN(count, 32); i++) {
        if (inputs & INPUT(i)) {
            buffer_printf(out, "%s%zu", separator, i);
            separator = ", ";
        }
    }
}

static const struct op *next_by_name(const struct op *previous)
{
    const struct op *next = NULL, *op;
    for (size_t i = 0; (op = op_at(i)); i++)
        if ((!previous || strcmp(op->name, previous->name) > 0) &&
            (!next || strcmp(op->name, next->name) < 0))
            next = op;
    return next;
}

void ops_describe(struct buffer *out)
{
    buffer_puts(out, "| Operator | Attributes | Integers too | Weights | Indices | Notes |\n"
                     "|---|---|---|---|---|---|\n");
    for (const struct op *op = next_by_name(NULL); op; op = next_by_name(op)) {
        buffer_printf(out, "| %s | ", op->name);
        describe_attributes(op->attributes, out);
        buffer_printf(out, " | %s | ", op->any_type ? "yes" : "");
        describe_inputs(op->weights, op->max_inputs, out);
        buffer_puts(out, " | ");
        describe_inputs(op->indices, op->max_inputs, out);
        buffer_printf(out, " | %s |\n", op->notes ? op->notes : "");
    }
}
