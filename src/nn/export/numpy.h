/* A graph as Python that needs only NumPy, for inputs of any shape: model.py, weights.npz and
 * check.py. */
#pragma once

#include "nn/export/sample.h"

/* `shape` is that of the check's input. Takes the graph, also on failure. Free the result in any
 * case. */
int export_numpy(struct graph *graph, const struct shape *shape, struct exported *out,
                 struct error *e);
