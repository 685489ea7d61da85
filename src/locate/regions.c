#include "locate/regions.h"

#include <stdlib.h>

enum { RUNS_PER_LINE = 8 };
/* Of the lower run's height: the rows that two must share to stand side by side. */
#define SAME_ROW 0.5
/* A run this many times as tall as its neighbour stands beside several rows, and is in none. */
#define TALLER 2.5

int regions_check_rows(const struct regions *regions, size_t rows, struct error *e)
{
    if (rows <= regions->limit)
        return 0;
    return fail(e, ERR_TOO_LARGE,
                "the image has %zu lines, over the limit of %zu (max_lines); send it in parts",
                rows, regions->limit);
}

int regions_reserve(struct regions *regions, size_t count, struct error *e)
{
    if (count > RUNS_PER_LINE * regions->limit)
        return fail(e, ERR_TOO_LARGE,
                    "the image has %zu runs of text, over the limit of %d for each of %zu lines "
                    "(max_lines); send it in parts",
                    count, RUNS_PER_LINE, regions->limit);
    regions->items = calloc(MAX(count, 1), sizeof *regions->items);
    regions->rows = calloc(MAX(count, 1), sizeof *regions->rows);
    return regions->items && regions->rows ? 0 : fail_no_memory(e);
}

void regions_free(struct regions *regions)
{
    free(regions->items);
    free(regions->rows);
    *regions = (struct regions){.limit = regions->limit};
}

static int by_middle(const void *a, const void *b)
{
    const struct box p = region_bounds(a), q = region_bounds(b);
    return p.y1 + p.y2 != q.y1 + q.y2 ? p.y1 + p.y2 - q.y1 - q.y2 : p.x1 - q.x1;
}

static int by_left(const void *a, const void *b)
{
    return region_bounds(a).x1 - region_bounds(b).x1;
}

static bool stand_side_by_side(struct box a, struct box b)
{
    const struct box shared = box_intersection(a, b);
    const int lower = MIN(box_height(a), box_height(b));
    return box_height(shared) >= SAME_ROW * lower && box_width(shared) < lower &&
           MAX(box_height(a), box_height(b)) < TALLER * lower;
}

static bool joins_row(const struct region *row, size_t count)
{
    const struct box next = region_bounds(&row[count]);
    return stand_side_by_side(region_bounds(&row[0]), next) &&
           stand_side_by_side(region_bounds(&row[count - 1]), next);
}

int regions_sort(struct regions *regions, struct error *e)
{
    struct region *items = regions->items;
    size_t row = 0;
    if (regions->count > 1)
        qsort(items, regions->count, sizeof *items, by_middle);
    for (size_t first = 0, end = 0; first < regions->count; first = end, row++) {
        do
            regions->rows[end++] = row;
        while (end < regions->count && joins_row(items + first, end - first));
        qsort(items + first, end - first, sizeof *items, by_left);
    }
    return regions_check_rows(regions, row, e);
}
