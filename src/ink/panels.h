/* Buttons, bars and boxes: rectangles with a background of their own. */
#pragma once

#include "ink/shades.h"

enum { MAX_PANELS = 64 };

/* They do not overlap. */
struct panels {
    struct panel {
        struct box outside, inside; /* with its edge, and clear of it */
    } items[MAX_PANELS];
    int count;
};

/* Finds those that stand out from `paper`. `scratch` is grey and has the picture's size. */
void panels_find(const struct image *picture, struct colour paper, const struct image *scratch,
                 struct panels *out);
