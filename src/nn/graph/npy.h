/* NumPy's .npy files. */
#pragma once

#include "base/buffer.h"
#include "nn/graph/tensor.h"

bool npy_is(const void *bytes, size_t size);
/* Takes either byte order, and C or Fortran order. Free the result with tensor_free. */
int npy_read(const void *bytes, size_t size, struct tensor *out, struct error *e);
void npy_write(const struct tensor *tensor, struct buffer *out);
