/* The one search for the cheapest path through a line's frames that spells a text: a pattern, a
 * choice, or a text to find. The caller says what each frame costs; costs are in nats. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* A text is a program of these. It ends where it runs off its last node. */
struct align_node {
    enum {
        ALIGN_PLACE, /* one character; `value` is the caller's name for it */
        ALIGN_FORK,  /* go on, or move by `value` nodes */
        ALIGN_JUMP,  /* move by `value` nodes */
    } op;
    int value;
};

/* A place has a state for each of its two best readings, since two equal characters must have a
 * blank between them, and one for the blanks that follow. State 0 is the blanks before the text. */
enum { ALIGN_READINGS = 2, ALIGN_STATES = ALIGN_READINGS + 1 };

/* What one frame asks of one place. */
struct align_prices {
    struct align_reading {
        /* Neighbouring frames that agree in either show one character: two frames of 8 do not
         * spell 8B. A label of 0 means that there is no such reading. */
        int label, source;
        float enter, hold; /* for the character's first frame, and for a further one */
        float excused;     /* the part of `enter` that does not count toward the limit */
    } readings[ALIGN_READINGS];
    float blank;
};

/* The cheapest path that ends in a state. Its cost is INFINITY if there is none. */
struct align_path {
    float cost, excused;
    int origin; /* as given to aligner_open */
    int label, source, state;
};

struct aligner {
    /* Sets what it needs of `out`, which comes zeroed, for the frame at hand. */
    void (*price)(void *context, int place, struct align_prices *out);
    void *context;
    size_t work; /* the steps taken so far */

    /* Private. */
    const struct align_node *nodes;
    int count, low, high; /* only the nodes from `low` to just before `high` have paths */
    struct align_path *paths;
    struct align_leaders *entering;
};

/* Makes room for texts of up to `most` nodes. */
int aligner_reserve(struct aligner *aligner, int most, struct error *e);
void aligner_free(struct aligner *aligner);

/* Without `nodes`, the text is the places 0 to `count` - 1, one after the other. */
void aligner_start(struct aligner *aligner, const struct align_node *nodes, int count);
/* Lets the text begin at the next frame. */
void aligner_open(struct aligner *aligner, float cost, int origin);
/* Takes one frame, at which a blank before the text costs `blank`. Paths that cost more than
 * `limit` are dropped; returns false if that leaves none. `came_from`, if not NULL, gets each
 * state's previous one. */
bool aligner_step(struct aligner *aligner, float blank, float limit, uint16_t *came_from);
/* The cheapest path that has spelt the whole text. */
struct align_path aligner_close(struct aligner *aligner);
