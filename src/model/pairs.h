/* Which Han, katakana and Hangul characters often follow each other. A small network knows shapes,
 * but few words; where it wavers between shapes, the one that makes a word is likelier. */
#pragma once

#include "model/lattice.h"
#include "nn/graph/graph.h"

struct pairs {
    const char *sorted; /* UTF-8, with nothing between them */
    size_t count;
};

/* From its metadata, which they point into. Most networks have none. */
struct pairs pairs_of(const struct graph *graph);
/* Shifts probability between the characters of a frame; the blank's stays. */
void pairs_weigh(struct pairs pairs, const struct labels *labels, struct lattice *lattice);
