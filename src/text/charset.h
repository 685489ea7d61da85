/* The classes that an alphabet, or one place of a pattern, allows. */
#pragma once

#include "model/lattice.h"

struct charset {
    const struct labels *labels;
    uint8_t *bits, *shapes; /* by class: the members, and the classes of their shapes */
    int count;              /* of shapes */
    int first[2];           /* shapes, for a frame that lists none; BLANK if there are too few */
};

struct guess {
    int label; /* BLANK if there is none */
    float probability;
    /* The class that most of the probability comes from. Neighbouring frames with one source show
     * one character, whatever their labels: two frames of 8 do not spell 8B. */
    int source;
    const struct charset *set; /* that it had to be of; NULL for any */
};

static inline struct guess guess_of(const struct lattice_frame *frame, int label)
{
    return (struct guess){label, frame_chance(frame, label), .source = label};
}

static inline bool charset_has(const struct charset *set, int label)
{
    return set->bits[label / 8] >> label % 8 & 1;
}

/* `allowed` has an entry for each class. */
int charset_make(struct charset *set, const struct labels *labels, const bool *allowed,
                 struct pool *pool, struct error *e);
/* The two most probable shapes in a frame whose twins are pooled. */
void charset_best(const struct charset *set, const struct lattice_frame *frame,
                  struct guess best[2]);

/* Sets `allowed`, unless it is NULL, for the classes of an alphabet. One that the model lacks is an
 * error. */
int alphabet_mark(const char *alphabet, const struct labels *labels, bool *allowed,
                  struct error *e);
