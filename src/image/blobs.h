/* The connected patches of dark pixels in a grey image. */
#pragma once

#include "image/image.h"

/* Dark pixels x1 to x2 - 1 of row y. */
struct dark_span {
    int x1, x2, y;
    int blob;
};

struct blob {
    struct box box;
    int64_t area;
    int tag; /* the caller's; starts at 0 */
};

/* Runs are in reading order, and blobs in that of their first runs. Start from {0}. */
struct blobs {
    struct dark_span *runs;
    struct blob *items;
    int run_count, count;
};

/* Pixels below `threshold` are dark; corners connect. Replaces what `out` held. Fails with
 * TOO_LARGE on more runs than any page of text has. */
int blobs_find(const struct image *grey, int threshold, struct blobs *out, struct error *e);
void blobs_free(struct blobs *blobs);
