/* The connected patches of dark pixels in a grey image. */
#pragma once

#include "image/image.h"

/* Dark pixels x1 to x2 - 1 of row y. */
struct run {
    int x1, x2, y;
    int blob;
};

struct blob {
    struct box box;
    int64_t area;
    int64_t stacked; /* pixels with another right above */
    int runs, longest_run;
    int blackest; /* 255 minus its darkest grey */
    int tag;      /* the caller's; starts at 0 */
};

/* Runs are in reading order, and blobs in that of their first runs. Start from {0}. */
struct blobs {
    struct run *runs;
    struct blob *items;
    int run_count, count;
};

/* Pixels below `threshold` are dark; corners connect. Replaces what `out` held. Fails with
 * TOO_LARGE on more runs than any page of text has. */
int blobs_find(const struct image *grey, int threshold, struct blobs *out, struct error *e);
void blobs_free(struct blobs *blobs);

/* The mean thickness of its strokes: twice the area over the outline. */
static inline float blob_stroke(const struct blob *b)
{
    return (float)b->area / (float)(b->runs + b->area - b->stacked);
}

/* The share of its box that it covers. */
static inline float blob_fill(const struct blob *b)
{
    return (float)b->area / ((float)box_width(b->box) * (float)box_height(b->box));
}
