/* A model that may say only some of its network's classes. */
#pragma once

#include "model/labels.h"

/* A class that is kept stays in its place if that lies among the first `kept`, and else fills a gap
 * there. So most of a frame is never touched. */
struct subset {
    int kept, left_out; /* counts of classes; all zero for a model that has every one */
    struct class_move {
        int from, to;
    } * moves, *gifts; /* a gift goes from a class that is left out to its look-alike */
    int move_count, gift_count;
    struct class_fate {
        int place; /* -1 for none; of a class that is left out, that of its look-alike */
        bool is_kept;
    } * fates; /* the same again, for each of the network's classes */
};

/* Fills `out` with those of `all` the classes that are `wanted`, in the order that subset_apply
 * leaves them in. The subset's arrays belong to `out`. */
int subset_make(struct subset *subset, const struct labels *all, const struct labels *wanted,
                struct labels *out, struct error *e);
/* In place. The value after the kept classes becomes the probability of all the others. */
void subset_apply(const struct subset *subset, float *frame);
