/* Protobuf messages from untrusted bytes. */
#pragma once

#include "nn/graph/tensor.h"
#include "nn/onnx/schema.pb-c.h"

void *message_unpack(const ProtobufCMessageDescriptor *type, const void *bytes, size_t size,
                     struct error *e);
void message_free(void *message);

enum { DATA_IN_ANOTHER_FILE = 1 }; /* a data_location */

/* Checks the data against the shape, and moves or copies it out of the message. */
int message_take_tensor(Pb__Tensor *message, struct tensor *out, struct error *e);
