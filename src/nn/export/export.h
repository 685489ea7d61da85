/* A graph as standalone C, for one input shape. */
#pragma once

#include "base/buffer.h"
#include "nn/graph/graph.h"

struct exported {
    struct buffer header, source, check; /* model.h, model.c, check.c */
};

/* Takes the graph, also on failure. Free the result in any case. */
int export_graph(struct graph *graph, const struct shape *shape, struct exported *out,
                 struct error *e);
void exported_free(struct exported *exported);
