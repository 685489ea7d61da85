/* Regular expressions over a model's classes, as programs with their counted repeats written out.
 */
#pragma once

#include "text/align.h"
#include "text/charset.h"

/* These bound the work and memory of a search, for each frame. */
enum {
    PATTERN_MAX_PLACES = 1024, /* its states: the characters and classes, repeats counted */
    PATTERN_MAX_NODES = 4096,  /* the places and the operators */
    PATTERN_MAX_DEPTH = 64,
};

struct pattern {
    struct align_node *nodes; /* the value of a place is the index of its set */
    struct charset *sets;
    int node_count, set_count;
};

/* `alphabet`, if not NULL, says for each class whether it is allowed at all. */
int pattern_compile(struct pattern *pattern, const char *text, const struct labels *labels,
                    const bool *alphabet, struct pool *pool, struct error *e);
