#include "locate/locators.h"

enum { UPSTREAM_INK = 145, UPSTREAM_MIN_ROWS = 10, UPSTREAM_MARGIN = 2 };

static void invert_if_dark(const struct image *grey)
{
    const size_t size = (size_t)grey->width * grey->height;
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += grey->pixels[i];
    if (sum < UPSTREAM_INK * (uint64_t)size)
        image_invert(grey);
}

static bool row_has_ink(const struct image *grey, int y)
{
    const uint8_t *row = image_row(grey, y);
    for (int x = 0; x < grey->width; x++)
        if (row[x] < UPSTREAM_INK)
            return true;
    return false;
}

/* Finds the next run of inked rows from *y on, and moves *y past it. */
static bool next_inked_rows(const struct image *grey, int *y, struct box *frame)
{
    while (*y < grey->height) {
        int top = *y;
        while (*y < grey->height && row_has_ink(grey, *y))
            ++*y;
        struct box rows = {0, top, grey->width, (*y)++};
        *frame = box_intersection(box_grown(rows, 0, UPSTREAM_MARGIN), image_box(grey));
        if (box_height(rows) >= UPSTREAM_MIN_ROWS)
            return true;
    }
    return false;
}

int locate_as_upstream(struct scene *scene, struct regions *out, struct error *e)
{
    invert_if_dark(&scene->surface);
    struct box frame;
    size_t count = 0;
    for (int y = 0; next_inked_rows(&scene->surface, &y, &frame);)
        count++;
    if (count == 0)
        return locate_whole(scene, out, e);
    if (regions_check_rows(out, count, e) < 0 || regions_reserve(out, count, e) < 0)
        return -1;
    for (int y = 0; next_inked_rows(&scene->surface, &y, &frame);)
        out->items[out->count++] = region_of_box(box_moved(frame, scene->area.x1, scene->area.y1));
    return 0;
}
