/* The straight edges in a picture: rules, and the sides of stripes, panels and windows. */
#pragma once

#include "image/image.h"

/* The pixels that the lines were read from. */
struct backdrop {
    const struct image *surface; /* NULL if there are none: then there are no edges */
    struct box area;             /* where they lie in the picture, which all places are in */
};

/* Whether the colour changes between columns x - 1 and x, all the way down a line of text and a
 * little beyond, as it does at no glyph. */
bool edge_through_line(struct backdrop backdrop, int x, struct box line);
/* Whether there is such an edge anywhere between two runs of a row. */
bool edge_between(struct backdrop backdrop, struct box left, struct box right);
/* How many edges run right across the box. Those less than `apart` from the last count as one. */
int edges_across(struct backdrop backdrop, struct box box, int apart);

/* Gives the upright edges that are `length` long or more, from the left, as boxes one pixel wide.
 * It looks at every `step`th row. Past `room` it keeps the longest. Returns -1 for lack of memory.
 */
int edges_down(struct backdrop backdrop, int step, int length, struct box *out, int room);
