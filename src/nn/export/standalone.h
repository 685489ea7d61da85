/* A graph as standalone C, for one input shape: model.h, model.c and check.c. */
#pragma once

#include "nn/export/sample.h"

/* Takes the graph, also on failure. Free the result in any case. */
int export_c(struct graph *graph, const struct shape *shape, struct exported *out, struct error *e);
