/* Regular expressions over a model's classes, as trees with their counted repeats written out. */
#pragma once

#include "text/charset.h"

/* These bound the work and memory of a search, for each frame. */
enum {
    PATTERN_MAX_PLACES = 1024,     /* its states: the characters and classes, repeats counted */
    PATTERN_MAX_NODES = 4096,      /* the places and the operators */
    PATTERN_MAX_MEMBERS = 1 << 18, /* of all its different sets together */
    PATTERN_MAX_DEPTH = 64,
};

enum pattern_op {
    PATTERN_EMPTY,
    PATTERN_PLACE, /* one character of a set */
    PATTERN_OPTIONAL,
    PATTERN_REPEAT, /* once or more */
    PATTERN_SEQUENCE,
    PATTERN_EITHER,
};

struct pattern_node {
    enum pattern_op op;
    int size;      /* of the subtree that ends here */
    int set;       /* of a place */
    bool nullable; /* it matches the empty text */
    bool possible; /* it matches some text of the model's characters */
};

/* The nodes are in postfix order: the root is the last, and so is a node's last operand. */
struct pattern {
    struct pattern_node *nodes;
    struct charset *sets;
    int node_count, place_count, set_count;
};

static inline int pattern_first_operand(const struct pattern *pattern, int node)
{
    return node - 1 - pattern->nodes[node - 1].size;
}

/* `alphabet`, if not NULL, says for each class whether it is allowed at all. */
int pattern_compile(struct pattern *pattern, const char *text, const struct labels *labels,
                    const bool *alphabet, struct pool *pool, struct error *e);
