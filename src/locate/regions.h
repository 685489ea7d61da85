/* What a locator finds. */
#pragma once

#include "image/region.h"

/* Start from {0}, with `limit` set, and free it even after a failure. */
struct regions {
    struct region *items;
    size_t count;
    size_t limit; /* of rows: max_lines */
    bool tight;   /* they hug the text, and cropping adds the model's margins */
};

/* Makes room for `count`, or refuses more than the rows of the limit could hold. */
int regions_reserve(struct regions *regions, size_t count, struct error *e);
void regions_free(struct regions *regions);

int regions_check_rows(const struct regions *regions, size_t rows, struct error *e);
