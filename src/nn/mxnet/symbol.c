#include "nn/mxnet/symbol.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "nn/graph/graph.h"

static int read_inputs(const json_t *list, size_t own_index, struct symbol_node *node,
                       struct pool *pool, struct error *e)
{
    if (!json_is_array(list))
        return fail(e, ERR_BAD_MODEL, "it has no list of inputs");
    node->input_count = json_array_size(list);
    node->inputs = pool_alloc(pool, node->input_count, sizeof *node->inputs);
    if (!node->inputs)
        return fail_no_memory(e);
    for (size_t i = 0; i < node->input_count; i++) {
        json_int_t source = -1, output = -1;
        json_unpack(json_array_get(list, i), "[II]", &source, &output);
        if (source < 0 || source >= (json_int_t)own_index || output < 0)
            return fail(e, ERR_BAD_MODEL, "input %zu is not an earlier node", i);
        node->inputs[i] = (struct symbol_input){(size_t)source, (size_t)output};
    }
    return 0;
}

static int read_attributes(const json_t *json, struct symbol_node *node, struct error *e)
{
    /* Older releases of MXNet wrote the last two. */
    static const char *const spellings[] = {"attrs", "param", "attr"};
    json_t *attributes = NULL, *value;
    for (size_t i = 0; !attributes && i < COUNT_OF(spellings); i++)
        attributes = json_object_get(json, spellings[i]);
    if (attributes && !json_is_object(attributes))
        return fail(e, ERR_BAD_MODEL, "its attributes are not an object");
    const char *key;
    json_object_foreach (attributes, key, value)
        if (!json_is_string(value))
            return fail(e, ERR_BAD_MODEL, "attribute '%s' is not a string", key);
    node->attributes = attributes;
    return 0;
}

static int read_node(const json_t *json, size_t index, struct mx_symbol *symbol, struct error *e)
{
    struct symbol_node *node = &symbol->nodes[index];
    node->op = json_string_value(json_object_get(json, "op"));
    node->name = json_string_value(json_object_get(json, "name"));
    if (!node->op || !node->name)
        return fail(e, ERR_BAD_MODEL, "node %zu lacks its op or name", index);
    if (read_attributes(json, node, e) < 0 ||
        read_inputs(json_object_get(json, "inputs"), index, node, &symbol->pool, e) < 0)
        return fail_in(e, "node '%s' (%s)", node->name, node->op);
    return 0;
}

int symbol_read(const char *text, size_t size, struct mx_symbol *out, struct error *e)
{
    size_t bom = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t problem;
    *out = (struct mx_symbol){.json = json_loadb(text + bom, size - bom, 0, &problem)};
    if (!out->json)
        return fail(e, ERR_BAD_MODEL, "line %d is not JSON: %s", problem.line, problem.text);
    const json_t *nodes = json_object_get(out->json, "nodes");
    out->count = json_array_size(nodes);
    if (out->count == 0)
        return fail(e, ERR_BAD_MODEL, "not an MXNet symbol: it has no nodes");
    if (out->count > GRAPH_MAX_NODES)
        return fail(e, ERR_UNSUPPORTED_MODEL, "more than the limit of %d nodes", GRAPH_MAX_NODES);
    out->nodes = pool_alloc(&out->pool, out->count, sizeof *out->nodes);
    if (!out->nodes)
        return fail_no_memory(e);
    for (size_t i = 0; i < out->count; i++)
        if (read_node(json_array_get(nodes, i), i, out, e) < 0)
            return -1;
    return 0;
}

void symbol_free(struct mx_symbol *symbol)
{
    json_decref(symbol->json);
    pool_free(&symbol->pool);
    *symbol = (struct mx_symbol){0};
}

const char *symbol_text(const struct symbol_node *node, const char *key, const char *absent)
{
    const char *text = json_string_value(json_object_get(node->attributes, key));
    return !text || strcmp(text, "None") == 0 || strcmp(text, "()") == 0 ? absent : text;
}

static int fail_value(const char *key, const char *text, const char *wanted, struct error *e)
{
    return fail(e, ERR_BAD_MODEL, "%s is '%.60s', need %s", key, text, wanted);
}

int symbol_bool(const struct symbol_node *node, const char *key, bool *out, struct error *e)
{
    const char *text = symbol_text(node, key, *out ? "1" : "0");
    *out = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (!*out && strcasecmp(text, "false") != 0 && strcmp(text, "0") != 0)
        return fail_value(key, text, "True or False", e);
    return 0;
}

int symbol_float(const struct symbol_node *node, const char *key, float *out, struct error *e)
{
    const char *text = symbol_text(node, key, NULL);
    if (!text)
        return 0;
    char *end;
    *out = strtof(text, &end);
    return end == text || *end || !isfinite(*out) ? fail_value(key, text, "a number", e) : 0;
}

static bool parse_tuple(const char *text, struct shape *out)
{
    const char *closer = *text == '(' ? ")" : *text == '[' ? "]" : "";
    text += strlen(closer);
    for (out->rank = 0;; out->rank++) {
        text += strspn(text, " ");
        if (strcmp(text, closer) == 0)
            return true;
        char *end;
        long long value = strtoll(text, &end, 10);
        if (end == text || out->rank == MAX_RANK || value > SYMBOL_MAX_INTEGER ||
            value < -SYMBOL_MAX_INTEGER)
            return false;
        out->dim[out->rank] = value;
        text = end + strspn(end, "L "); /* Python 2 wrote 3L */
        if (*text == ',')
            text++;
        else if (strcmp(text, closer) != 0)
            return false;
    }
}

int symbol_tuple(const struct symbol_node *node, const char *key, struct shape *out,
                 struct error *e)
{
    const char *text = symbol_text(node, key, NULL);
    return !text || parse_tuple(text, out) ? 0 : fail_value(key, text, "a few small integers", e);
}

int symbol_int(const struct symbol_node *node, const char *key, int64_t *out, struct error *e)
{
    const char *text = symbol_text(node, key, NULL);
    struct shape tuple = {1, {*out}};
    if (text && (!parse_tuple(text, &tuple) || tuple.rank != 1))
        return fail_value(key, text, "a small integer", e);
    *out = tuple.dim[0];
    return 0;
}

int symbol_expect(const struct symbol_node *node, const char *key, const char *only,
                  struct error *e)
{
    const char *text = symbol_text(node, key, only);
    if (strcmp(text, only) == 0)
        return 0;
    return fail(e, ERR_UNSUPPORTED_MODEL, "%s is '%.60s'; only %s is supported", key, text, only);
}

int symbol_expect_false(const struct symbol_node *node, const char *key, struct error *e)
{
    bool set = false;
    if (symbol_bool(node, key, &set, e) < 0)
        return -1;
    return set ? fail(e, ERR_UNSUPPORTED_MODEL, "%s is not supported", key) : 0;
}
