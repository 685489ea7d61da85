/* The classes that an alphabet, or one place of a pattern, allows. */
#pragma once

#include "model/labels.h"

struct charset {
    int *members; /* without the blank */
    int count;
    struct label_pair *loans; /* a member, and an excluded look-alike whose probability it gets */
    int loan_count;
};

struct guess {
    int label; /* BLANK if there is none */
    float probability;
    /* The class that most of the probability comes from. Neighbouring frames with one source show
     * one character, whatever their labels: two frames of 8 do not spell 8B. */
    int source;
};

static inline struct guess guess_of(const float *frame, int label)
{
    return (struct guess){label, frame[label], label};
}

/* `allowed` has an entry for each class. */
int charset_make(struct charset *set, const struct labels *labels, const bool *allowed,
                 struct pool *pool, struct error *e);
/* The two most probable members in one frame. */
void charset_best(const struct charset *set, const float *frame, struct guess best[2]);

/* Sets `allowed`, unless it is NULL, for the classes of an alphabet. One that the model lacks is an
 * error. */
int alphabet_mark(const char *alphabet, const struct labels *labels, bool *allowed,
                  struct error *e);
