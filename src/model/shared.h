/* A network file, loaded once for all the models that name it, and packed when it is first used. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "model/pairs.h"
#include "nn/exec/network.h"
#include "sys/thread.h"

/* What test lines showed of a recogniser's network. */
struct line_facts {
    int height, channels; /* of those lines; 0 before any has run */
    int classes, min_columns, stride;
    bool needs_softmax;
};

enum network_form {
    FORM_FAST,
    FORM_FLOATS, /* for `compat`: the same, but in floats where that is in 8 bits */
    FORM_TRIAL,  /* for the loader's tests: whichever is the quickest to make */
    FORM_COUNT
};

struct shared_network {
    struct graph *graph; /* as it was read; its constants go once no form can need them */
    struct pairs pairs;
    struct line_facts facts; /* only the loader's */

    /* Private. */
    char *path; /* without links */
    atomic_int references;
    struct network_options options;
    bool is_lazy, is_eight_bit;
    struct thread_lock lock;
    _Atomic(struct network *) forms[FORM_COUNT];
    atomic_size_t bytes;
};

/* The networks of the models that are loaded together. Set the first two and zero the rest. */
struct network_store {
    const struct network_options *options;
    bool is_lazy; /* else they are about to be used */
    struct buffer networks;
};

/* Reads an ONNX file, or a folder's MXNet checkpoint, unless the store has it. The result is
 * retained. Errors name the file. */
struct shared_network *store_open(struct network_store *store, const char *path, bool is_checkpoint,
                                  struct error *e);
/* The networks live on in their models. */
void store_free(struct network_store *store);

/* It is made if this is its first use. Any thread may ask. NULL on failure. */
const struct network *shared_form(struct shared_network *shared, enum network_form form,
                                  struct error *e);
void shared_end_trial(struct shared_network *shared);
/* The memory that its weights take now. */
size_t shared_bytes(const struct shared_network *shared);

struct shared_network *shared_retain(struct shared_network *shared);
/* Takes NULL too. */
void shared_release(struct shared_network *shared);
