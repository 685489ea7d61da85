/* A network file, loaded once for all the models that name it. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "nn/exec/network.h"

/* What test lines showed of a recogniser's network. */
struct line_facts {
    int height, channels; /* of those lines; 0 before any has run */
    int classes, min_columns, stride;
    bool needs_softmax;
};

struct shared_network {
    struct network *network;
    char *path; /* without links */
    atomic_int references;
    struct line_facts facts; /* only the loader's */
};

/* The networks of the models that are loaded together. Start from {.options}. */
struct network_store {
    const struct network_options *options;
    struct buffer networks;
};

/* Loads an ONNX file, or a folder's MXNet checkpoint, unless the store has it. The result is
 * retained. Errors name the file. A recogniser keeps its floats, for `compat`. */
struct shared_network *store_open(struct network_store *store, const char *path, bool is_checkpoint,
                                  bool is_recogniser, struct error *e);
/* The networks live on in their models. */
void store_free(struct network_store *store);

struct shared_network *shared_retain(struct shared_network *shared);
/* Takes NULL too. */
void shared_release(struct shared_network *shared);
