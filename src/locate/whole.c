#include "ink/blank.h"
#include "ink/extent.h"
#include "ink/grey.h"
#include "locate/locators.h"

/* With a letter colour, a pixel paler than this is not near enough to it to be ink. */
enum { PALEST_INK = 191 };

static bool has_ink(const struct image *grey)
{
    for (int y = 0; y < grey->height; y++)
        for (int x = 0; x < grey->width; x++)
            if (image_row(grey, y)[x] <= PALEST_INK)
                return true;
    return false;
}

static int add_box(struct regions *out, struct box box, struct error *e)
{
    if (regions_reserve(out, 1, e) < 0)
        return -1;
    if (!box_is_empty(box))
        out->items[out->count++] = region_of_box(box);
    return 0;
}

int locate_whole(const struct scene *scene, struct regions *out, struct error *e)
{
    struct image grey;
    if (scene->letter.compat)
        return add_box(out, scene->area, e);
    if (grey_of(&scene->surface, GREY_CONTRAST, &grey, e) < 0)
        return -1;
    bool blank = is_blank(&grey);
    image_free(&grey);
    return add_box(out, blank ? (struct box){0} : scene->area, e);
}

int locate_trimmed(const struct scene *scene, struct regions *out, struct error *e)
{
    struct image grey;
    if (grey_of(&scene->surface, GREY_CONTRAST, &grey, e) < 0)
        return -1;
    bool by_colour = scene->letter.mode == LETTER_COLOUR || scene->letter.mode == LETTER_WHITISH;
    bool blank = is_blank(&grey) || (by_colour && !has_ink(&grey));
    struct ink_extent extent = blank ? (struct ink_extent){0} : ink_extent_of(&grey);
    image_free(&grey);
    out->tight = true;
    return extent.several_lines
               ? 1
               : add_box(out, box_moved(extent.box, scene->area.x1, scene->area.y1), e);
}
