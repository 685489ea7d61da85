/* A model that may say only some of its network's classes. */
#pragma once

#include "model/labels.h"

/* All zero for a model whose classes are its network's. */
struct subset {
    int left_out; /* a count of classes */
    /* By the network's class. One that is left out gives most of its probability to the closest
     * look-alike that is kept. */
    struct class_fate {
        int label; /* the model's class; -1 for none */
        float share;
        uint32_t code;
    } * fates;
    int *sources; /* by the model's class: the network's */
};

/* Fills `out` with those of `all` the classes that are `wanted`, in the order of `all`. The
 * subset's arrays belong to `out`. */
int subset_make(struct subset *subset, const struct labels *all, const struct labels *wanted,
                struct labels *out, struct error *e);
