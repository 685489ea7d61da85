/* PREFIX-NNNN.params: the named arrays of a checkpoint. */
#pragma once

#include "base/pool.h"
#include "nn/graph/tensor.h"

struct param {
    const char *name; /* without "arg:" or "aux:" */
    struct tensor tensor;
};

struct params {
    struct param *items; /* sorted by name */
    size_t count, bytes;
    struct pool pool;
};

/* Call params_free afterwards, also on failure. */
int params_read(const void *bytes, size_t size, struct params *out, struct error *e);
void params_free(struct params *params);
/* NULL if absent. */
const struct tensor *params_find(const struct params *params, const char *name);
