/* NumPy's .npz: a ZIP archive of .npy files, here without compression. Start from {0}. */
#pragma once

#include "base/buffer.h"
#include "nn/graph/tensor.h"

struct npz {
    struct buffer files, directory;
    size_t count;
};

/* `name` is a few ASCII characters. */
void npz_add(struct npz *npz, const char *name, const struct tensor *tensor);
/* Moves the archive into `out`, also on failure. */
int npz_finish(struct npz *npz, struct buffer *out, struct error *e);
