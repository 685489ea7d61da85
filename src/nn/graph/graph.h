/* A computation graph, as plain data. Operators and attributes mean what they mean in ONNX. */
#pragma once

#include "base/pool.h"
#include "nn/graph/tensor.h"

enum { NO_VALUE = -1, GRAPH_MAX_NODES = 16384, GRAPH_MAX_VALUES = 65536 };

/* Numbered as in ONNX. */
enum attribute_type {
    ATTRIBUTE_FLOAT = 1,
    ATTRIBUTE_INT,
    ATTRIBUTE_STRING,
    ATTRIBUTE_TENSOR,
    ATTRIBUTE_FLOATS = 6,
    ATTRIBUTE_INTS,
    ATTRIBUTE_STRINGS,
};

struct attribute {
    const char *name;
    enum attribute_type type;
    size_t count; /* of a list */
    union {
        float f;
        int64_t i;
        const char *s;
        const struct tensor *t;
        const float *floats;
        const int64_t *ints;
        const char *const *strings;
    };
};

struct node {
    const char *name, *op;
    size_t input_count, output_count, attribute_count;
    int *inputs, *outputs; /* indices of values; NO_VALUE for an optional one left out */
    const struct attribute *attributes;
};

struct value {
    const char *name;
    /* A constant has data. A graph's input or output has its declared type and shape, in which a
     * free dimension, or an unknown rank, is -1. */
    struct tensor tensor;
};

struct property {
    const char *key, *text;
    const struct property *next;
};

struct graph {
    int opset;
    size_t node_count, value_count, input_count, output_count;
    struct node *nodes; /* each after those that make its inputs */
    struct value *values;
    int *inputs, *outputs;
    const struct property *metadata;
    struct pool pool; /* owns names and attributes */
};

struct graph *graph_new(int opset);
/* For a network to consume. It has constants of its own, but the original must outlast it. */
struct graph *graph_copy(const struct graph *graph, struct error *e);
/* The memory that its constants take. */
size_t graph_bytes(const struct graph *graph);
void graph_drop_constants(struct graph *graph);
void graph_free(struct graph *graph);

/* Building. Everything passed in is copied. Those that add a value return its index, or -1;
 * they may move `graph->values`. Names are for messages and files: nothing looks them up. */
int graph_add_value(struct graph *graph, const char *name, struct error *e);
/* With `tensor->data` NULL, the constant is zeroed for the caller to fill. */
int graph_add_constant(struct graph *graph, const char *name, const struct tensor *tensor,
                       struct error *e);
int graph_add_node(struct graph *graph, const struct node *node, struct error *e);
int graph_add_input(struct graph *graph, int value, struct error *e);
int graph_add_output(struct graph *graph, int value, struct error *e);
int graph_add_metadata(struct graph *graph, const char *key, const char *text, struct error *e);

/* NULL if absent. */
const char *graph_metadata(const struct graph *graph, const char *key);
const struct attribute *node_attribute(const struct node *node, const char *name);
