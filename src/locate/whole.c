#include "ink/blank.h"
#include "ink/extent.h"
#include "ink/grey.h"
#include "locate/locators.h"

/* With a letter colour, a pixel paler than this is not near enough to it to be ink. */
enum { PALEST_INK = 191 };
#define COLUMN_ASPECT 1.7

static bool has_ink(const struct image *grey)
{
    for (int y = 0; y < grey->height; y++)
        for (int x = 0; x < grey->width; x++)
            if (image_row(grey, y)[x] <= PALEST_INK)
                return true;
    return false;
}

enum area_content locate_whole(const struct scene *scene, struct run *run, struct error *e)
{
    const struct box box = image_box(&scene->surface);
    struct image grey;
    *run = run_in_box((struct run){.along = RIGHTWARD, .sureness = 1}, box);
    if (scene->letter.compat)
        return AREA_ONE_RUN;
    if (grey_of(&scene->surface, GREY_CONTRAST, &grey, e) < 0)
        return AREA_FAILED;
    const bool blank = is_blank(&grey);
    if (!blank && grey.height > COLUMN_ASPECT * grey.width && ink_extent_of(&grey).several_lines)
        *run = run_in_box((struct run){.along = DOWNWARD, .sureness = 1}, box);
    image_free(&grey);
    return blank ? AREA_BLANK : AREA_ONE_RUN;
}

enum area_content locate_trimmed(const struct scene *scene, struct run *run, struct error *e)
{
    struct image grey;
    if (grey_of(&scene->surface, GREY_CONTRAST, &grey, e) < 0)
        return AREA_FAILED;
    bool by_colour = scene->letter.mode == LETTER_COLOUR || scene->letter.mode == LETTER_WHITISH;
    bool blank = is_blank(&grey) || (by_colour && !has_ink(&grey));
    struct ink_extent extent = blank ? (struct ink_extent){0} : ink_extent_of(&grey);
    image_free(&grey);
    *run =
        run_in_box((struct run){.along = RIGHTWARD, .is_tight = true, .sureness = 1}, extent.box);
    if (box_is_empty(extent.box))
        return AREA_BLANK;
    return extent.several_lines || extent.is_ruled ? AREA_SEVERAL : AREA_ONE_RUN;
}
