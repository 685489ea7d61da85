/* Tells the blobs that may be text from frames, rules, blocks and specks. */
#pragma once

#include "image/blobs.h"

enum { TAG_CLUTTER = -1 };

/* The picture's typical letter. Both are 0 if it has only flat strokes and dots. */
struct type_size {
    int height;
    float stroke;
};

/* Finds the blobs of black-on-white `grey`, and tags the clutter. Lines that may touch letters, as
 * underlines and the grids of tables do, are first erased from `grey`. */
int find_text_blobs(const struct image *grey, struct blobs *out, struct type_size *type,
                    struct error *e);

/* Whether it is a dot or a level stroke, whose height says nothing of the size of the type. */
static inline bool blob_is_mark(const struct blob *b)
{
    int height = box_height(b->box);
    return height < 5 ||
           ((float)height <= 2.6F * blob_stroke(b) && 3 * box_width(b->box) >= 2 * height);
}
