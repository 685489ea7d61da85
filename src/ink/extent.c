#include "ink/extent.h"

#include <stdlib.h>

#include "ink/histogram.h"

enum {
    FAINTEST_EDGE = 8, /* grey levels between neighbours; less is banding or dither */
    LEAST_TEXT_ROWS = 6,
};
/* Of the sharpest edge, in percent: low enough to keep grey words beside black ones. */
#define EDGE_PERCENT 15

/* Only changes along a row count, so that rules and vertical gradients are margin. */
static int edge_at(const uint8_t *row, int x)
{
    return abs(row[x] - row[x - 2]);
}

static int sharpest_edge(const struct image *grey)
{
    int sharpest = 0;
    for (int y = 0; y < grey->height; y++)
        for (int x = 2; x < grey->width; x++)
            sharpest = MAX(sharpest, edge_at(image_row(grey, y), x));
    return sharpest;
}

static struct box extent_of_row(const struct image *grey, int y, int least)
{
    const uint8_t *row = image_row(grey, y);
    int first = 2, last = grey->width - 1;
    while (first <= last && edge_at(row, first) < least)
        first++;
    while (last > first && edge_at(row, last) < least)
        last--;
    return first > last ? (struct box){0} : (struct box){first - 2, y, last + 1, y + 1};
}

static bool column_changes(const struct image *grey, int x, struct box rows, int least)
{
    for (int y = rows.y1 + 2; y < rows.y2; y++)
        if (abs(image_row(grey, y)[x] - image_row(grey, y - 2)[x]) >= least)
            return true;
    return false;
}

/* A level stroke that runs off a side, such as a last ー, has no edge along its row. */
static struct box follow_strokes(const struct image *grey, struct box box, int least)
{
    const struct box ink = box;
    while (box.x1 > MAX(ink.x1 - box_height(ink), 0) &&
           column_changes(grey, box.x1 - 1, ink, least))
        box.x1--;
    while (box.x2 < MIN(ink.x2 + box_height(ink), grey->width) &&
           column_changes(grey, box.x2, ink, least))
        box.x2++;
    return box;
}

/* A column of one shade from top to bottom, that stands out from both its sides. */
static bool is_rule(const struct image *grey, int x)
{
    const int shade = grey->pixels[x];
    int clear_rows = 0;
    for (int y = 0; y < grey->height; y++) {
        const uint8_t *p = image_row(grey, y) + x;
        if (abs(p[0] - shade) >= FAINTEST_EDGE)
            return false;
        clear_rows += MIN(abs(shade - p[-2]), abs(shade - p[2])) >= FAINTEST_EDGE &&
                      abs(p[2] - p[-2]) < FAINTEST_EDGE;
    }
    return 3 * clear_rows > 2 * grey->height;
}

static bool has_rule(const struct image *grey, struct box box)
{
    const int clear = MAX(box_height(box) / 3, 2);
    for (int x = box.x1 + clear; x < box.x2 - clear; x++)
        if (is_rule(grey, x) && abs(grey->pixels[x] - border_median(grey, 0)) >= FAINTEST_EDGE)
            return true;
    return false;
}

struct ink_extent ink_extent_of(const struct image *grey)
{
    const int least = MAX(sharpest_edge(grey) * EDGE_PERCENT / 100, FAINTEST_EDGE);
    struct box box = {0};
    int pieces = 0;
    for (int y = 0, rows = 0; y < grey->height; y++) {
        struct box row = extent_of_row(grey, y, least);
        box = box_union(box, row);
        rows = box_is_empty(row) ? 0 : rows + 1;
        pieces += rows == LEAST_TEXT_ROWS;
    }
    box = follow_strokes(grey, box, least);
    /* A dash has no height to go by, so it keeps the picture's. */
    if (!box_is_empty(box) && box_height(box) < LEAST_TEXT_ROWS) {
        box = box_grown(box, 0, MIN(box_width(box), grey->height / 4));
        box = box_intersection(box, image_box(grey));
    }
    return (struct ink_extent){box, pieces > 1, has_rule(grey, box)};
}
