/* A network with its spec and labels, loaded from a folder and checked. It is read-only from then
 * on, and any thread may use, retain or release it. */
#pragma once

#include "model/shared.h"
#include "model/spec.h"
#include "model/subset.h"

struct model {
    const char *name, *folder;
    const char *source; /* its network's file, or its checkpoint's folder */
    const char *origin; /* "bundled" or "external": for people, and never for a decision */
    struct model_spec spec;
    const struct labels *labels;   /* a detector's have no classes */
    struct shared_network *shared; /* for any number of models */
    const struct network *network; /* a detector's, which is packed at load */
    struct model *alias_of;        /* the model that this is another name for, or NULL */
    bool borrows_network;          /* an earlier model of its catalog has the same weights */

    /* Of a recogniser, from its test lines and its labels. */
    struct subset subset;
    int min_columns;    /* a narrower line yields no frame */
    int stride;         /* columns to a frame */
    bool needs_softmax; /* it gives logits or log-probabilities */

    /* Private to this folder. */
    uint64_t serial; /* no other model of this process has had it, but for its aliases */
    atomic_int references;
    struct labels own_labels;
    struct pool pool;
};

/* An empty one, for the loader. */
struct model *model_new(struct error *e);
/* Another name for it, sharing its weights. */
struct model *model_alias(struct model *model, const char *name, struct error *e);
struct model *model_retain(struct model *model);
/* Takes NULL too. */
void model_release(struct model *model);
int model_expect_kind(const struct model *model, enum model_kind kind, struct error *e);
