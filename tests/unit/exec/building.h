/* Graphs for the executor's tests. */
#pragma once

#include "nn/graph/graph.h"

struct builder {
    struct graph *graph;
    const float *noise; /* the same for each graph */
};

#define LIST(type, ...) (type[]){__VA_ARGS__}, COUNT_OF(((type[]){__VA_ARGS__}))
#define INT(key, value)                  \
    {                                    \
        key, ATTRIBUTE_INT, .i = (value) \
    }
#define INTS(key, ...)                                                                 \
    {                                                                                  \
        key, ATTRIBUTE_INTS, COUNT_OF(((int64_t[]){__VA_ARGS__})), .ints = (int64_t[]) \
        {                                                                              \
            __VA_ARGS__                                                                \
        }                                                                              \
    }
#define IN(...) LIST(int, __VA_ARGS__)
#define WITH(...) LIST(struct attribute, __VA_ARGS__)
#define PLAIN NULL, 0

/* Each returns the new value. */
int node(struct builder *b, const char *op, int *inputs, size_t input_count,
         const struct attribute *attributes, size_t attribute_count);
/* Noise around `offset`, scaled so that a layer's output is about as large as its input. */
int weights(struct builder *b, struct shape shape, float offset);
