/* Tensors whose data lies in another file. That file must be beside the model, so that a model
 * cannot have any other read. */
#pragma once

#include "nn/onnx/message.h"

/* Brings such data into the graph's messages, at most `max_bytes` in all. */
int external_load(Pb__Graph *graph, const char *model_path, size_t max_bytes, struct error *e);
