/* Graphs to ONNX files. */
#pragma once

#include "base/buffer.h"
#include "nn/graph/graph.h"

/* Appends a ModelProto. The names of the graph's values must differ from each other. */
int onnx_write(const struct graph *graph, struct buffer *out, struct error *e);
