/* PREFIX-symbol.json: the nodes of a checkpoint. */
#pragma once

#include <jansson.h>

#include "base/pool.h"
#include "nn/graph/tensor.h"

struct symbol_input {
    size_t node, output;
};

struct symbol_node {
    const char *op, *name; /* the op of a variable is "null" */
    const json_t *attributes;
    size_t input_count;
    struct symbol_input *inputs; /* always earlier nodes */
};

struct mx_symbol {
    struct symbol_node *nodes;
    size_t count;
    json_t *json;
    struct pool pool;
};

/* Call symbol_free afterwards, also on failure. */
int symbol_read(const char *text, size_t size, struct mx_symbol *out, struct error *e);
void symbol_free(struct mx_symbol *symbol);

/* Attributes are Python values in strings. One that is absent, None or () leaves `*out` as it
 * is, so start from the default. No integer's size exceeds SYMBOL_MAX_INTEGER. */
enum { SYMBOL_MAX_INTEGER = 1 << 24 };
const char *symbol_text(const struct symbol_node *node, const char *key, const char *absent);
int symbol_bool(const struct symbol_node *node, const char *key, bool *out, struct error *e);
int symbol_float(const struct symbol_node *node, const char *key, float *out, struct error *e);
int symbol_int(const struct symbol_node *node, const char *key, int64_t *out, struct error *e);
/* A lone integer is a tuple of one. */
int symbol_tuple(const struct symbol_node *node, const char *key, struct shape *out,
                 struct error *e);
/* For a setting of which only the default can be translated. */
int symbol_expect(const struct symbol_node *node, const char *key, const char *only,
                  struct error *e);
int symbol_expect_false(const struct symbol_node *node, const char *key, struct error *e);
