#include "image/lines.h"

#include <stdlib.h>

/* So far the area is one line, whatever the layout. */
int lines_cut(const struct image *picture, const struct line_options *o, struct lines *out,
              struct error *e)
{
    *out = (struct lines){0};
    struct box area = o->area ? *o->area : image_box(picture);
    struct box seen = box_intersection(area, image_box(picture));
    if (box_is_empty(seen) && !o->letter.compat)
        return fail(e, ERR_BAD_AREA, "the area lies outside the image");
    area = o->letter.compat ? area : seen;
    struct line line = {.frame = area, .box = area};
    if (image_check_size(box_width(area), box_height(area), o->max_pixels, e) < 0 ||
        letters_extract(picture, area, &o->letter, &line.grey, e) < 0)
        return -1;
    out->items = malloc(sizeof line);
    if (!out->items) {
        image_free(&line.grey);
        return fail_no_memory(e);
    }
    out->items[out->count++] = line;
    return 0;
}

void lines_free(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        image_free(&lines->items[i].grey);
    free(lines->items);
    *lines = (struct lines){0};
}
