/* A vote between readings of the same run: each gives its text the chance that it is right. */
#pragma once

#include "read/reading.h"

enum { BALLOT_MAX_READINGS = 12 };

struct ballot {
    struct candidate {
        struct reading surest;
        double votes;
    } candidates[BALLOT_MAX_READINGS]; /* one for each text; the first is the first reading's */
    size_t count, leader;
    struct reading first; /* only its numbers stay valid */
    int sure_chars;       /* of the first reading */
};

/* Both take the reading over, and leave it empty. */
void ballot_open(struct ballot *ballot, struct reading *first);
void ballot_cast(struct ballot *ballot, struct reading *reading);
const struct reading *ballot_leader(const struct ballot *ballot);
/* Hands over the leader, and frees the rest. */
void ballot_close(struct ballot *ballot, struct reading *winner);
