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
    int width = box_width(b->box), height = box_height(b->box);
    bool plump = (float)height <= 2.6F * blob_stroke(b) && 3 * width >= 2 * height;
    bool slanted = 2 * width >= 3 * height && 4 * b->runs <= 5 * height;
    bool with_serifs = width >= 3 * height && 2 * b->runs <= 5 * height;
    return height < 5 || plump || slanted || with_serifs;
}

static inline bool blob_is_dot(const struct blob *b)
{
    return blob_is_mark(b) && 2 * box_width(b->box) <= 3 * box_height(b->box) + 2;
}
