/* What a locator finds. */
#pragma once

#include "image/region.h"

/* Start from {0}, with `limit` set, and free it even after a failure. */
struct regions {
    struct region *items;
    size_t count;
    size_t limit; /* of rows: max_lines */
    bool tight;   /* they hug the text, and cropping adds the model's margins */
    size_t *rows; /* once they are sorted: the row of each, from 0 */
};

/* Makes room for `count`, or refuses more than the rows of the limit could hold. */
int regions_reserve(struct regions *regions, size_t count, struct error *e);
/* Puts them in reading order, and refuses too many rows. */
int regions_sort(struct regions *regions, struct error *e);
void regions_free(struct regions *regions);

static inline size_t regions_row_count(const struct regions *regions)
{
    return regions->count ? regions->rows[regions->count - 1] + 1 : 0;
}

int regions_check_rows(const struct regions *regions, size_t rows, struct error *e);
