/* What a locator finds. */
#pragma once

#include "image/region.h"

/* In reading order. Start from {0}, with `limit` set, and free `items` even after a failure. */
struct regions {
    struct region *items;
    size_t count;
    size_t limit; /* max_lines */
    bool tight;   /* they hug the text, and cropping adds the model's margins */
};

/* Makes room for `count`, or refuses so many. */
int regions_reserve(struct regions *regions, size_t count, struct error *e);
