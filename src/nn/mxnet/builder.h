/* What the translators of MXNet's operators share. */
#pragma once

#include "nn/graph/graph.h"
#include "nn/mxnet/symbol.h"

/* A negative dimension is free: it depends on the batch size or the width. One that an ONNX value
 * has at axis i is -1 - i, so that a Reshape can refer to it; any other is FREE. */
enum { FREE = -1 - MAX_RANK };

/* What an MXNet node gives. Reshape, expand_dims and squeeze change only `shape`. A run of them
 * becomes one ONNX Reshape, or none, when an operator that computes takes the operand. */
struct operand {
    enum { OPERAND_COMPUTED, OPERAND_WEIGHTS, OPERAND_ZEROS } kind;
    struct shape shape;
    const float *weights;
    int value;                /* NO_VALUE for weights that are not in the graph yet */
    struct shape value_shape; /* the shape that `value` has */
};

/* The node being translated. */
struct builder {
    struct graph *graph;
    struct pool *pool;
    size_t weight_budget; /* bytes; a symbol can copy its parameters any number of times */
    const struct symbol_node *node;
    struct operand **in, *out;
    struct error *e;
};

#define INT_ATTRIBUTE(key, value)                          \
    {                                                      \
        .name = (key), .type = ATTRIBUTE_INT, .i = (value) \
    }
#define INTS_ATTRIBUTE(key, tuple)                                                        \
    {                                                                                     \
        .name = (key), .type = ATTRIBUTE_INTS, .count = (tuple).rank, .ints = (tuple).dim \
    }

/* These return the index of a value, or -1. */
int builder_value(struct builder *b, struct operand *operand);
/* With `weights` NULL, the constant is zeroed for the caller to fill. */
int builder_constant(struct builder *b, const char *role, struct shape shape, const float *weights);

/* Adds a node whose one output, of this shape, becomes `*b->out`. */
int builder_emit(struct builder *b, struct node node, struct shape shape);
/* The same, for a node that takes the first `count` of `b->in` as they are. */
int builder_emit_on_inputs(struct builder *b, struct node node, size_t count, struct shape shape);

int builder_spend(struct builder *b, size_t floats);
int builder_expect_inputs(struct builder *b, size_t count);
int builder_expect_rank(struct builder *b, const struct operand *operand, int rank);
/* The input must be a parameter of this shape, in which a free dimension matches any. */
int builder_expect_weights(struct builder *b, size_t input, struct shape shape);
/* Bounds the fixed dimensions, so that no product of them overflows. */
int builder_check_shape(struct builder *b, struct shape shape);
/* Counts a negative axis from the end, and checks it. */
int builder_axis(struct builder *b, int64_t *axis, int rank);
/* The product of dimensions `from` to `to` - 1. */
int64_t builder_span(const struct shape *shape, int from, int to);
