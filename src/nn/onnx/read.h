/* ONNX files to graphs and tensors. */
#pragma once

#include "nn/graph/graph.h"

#define ONNX_MAX_BYTES (1024 * MIB)

/* Errors name the file. External data is read from files beside it. */
struct graph *onnx_read_file(const char *path, struct error *e);
struct graph *onnx_read(const void *bytes, size_t size, struct error *e);
/* A TensorProto. Free it with tensor_free. */
int onnx_read_tensor(const void *bytes, size_t size, struct tensor *out, struct error *e);
