#include "locate/upstream.h"

#include "image/letters.h"

enum { UPSTREAM_INK = 145, UPSTREAM_MIN_ROWS = 10, UPSTREAM_MARGIN = 2 };

int upstream_page_grey(const struct image *page, struct image *grey, struct error *e)
{
    const struct letter_options plain = {.mode = LETTER_NONE, .compat = true};
    if (letters_extract(page, image_box(page), &plain, grey, e) < 0)
        return -1;
    const size_t size = (size_t)grey->width * grey->height;
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += grey->pixels[i];
    if (sum < UPSTREAM_INK * (uint64_t)size)
        image_invert(grey);
    return 0;
}

static bool row_has_ink(const struct image *grey, int y)
{
    const uint8_t *row = image_row(grey, y);
    for (int x = 0; x < grey->width; x++)
        if (row[x] < UPSTREAM_INK)
            return true;
    return false;
}

bool upstream_next_line(const struct image *grey, struct box *line)
{
    const bool is_first = box_is_empty(*line);
    if (line->y2 == grey->height)
        return false;
    for (int y = is_first ? 0 : line->y2 - UPSTREAM_MARGIN; y < grey->height; y++) {
        struct box rows = {0, y, grey->width, y};
        while (y < grey->height && row_has_ink(grey, y))
            rows.y2 = ++y;
        if (box_height(rows) >= UPSTREAM_MIN_ROWS) {
            *line = box_intersection(box_grown(rows, 0, UPSTREAM_MARGIN), image_box(grey));
            return true;
        }
    }
    *line = image_box(grey);
    return is_first;
}
