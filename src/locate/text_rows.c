#include "ink/blank.h"
#include "ink/discover.h"
#include "ink/histogram.h"
#include "ink/levels.h"
#include "locate/locators.h"

/* Whether anything is near enough to the colour that was asked for. */
static bool has_ink(const struct image *grey)
{
    struct histogram h = {0};
    histogram_add_image(&h, grey);
    return histogram_count(&h, 0, 191) > 0;
}

static int find_lines(struct scene *scene, struct error *e)
{
    const struct image *ink = &scene->ink;
    if (scene->letter.mode == LETTER_AUTO)
        return page_find_lines(ink, &scene->page, e);
    if (scene->letter.mode != LETTER_NONE) {
        if (!has_ink(ink) || is_blank(ink))
            return 0;
        return level_background(ink, e) < 0 ? -1 : page_find_lines(ink, &scene->page, e);
    }
    /* Plain grey may be light on dark, and must stay so: lines are looked for in a copy. */
    struct polarity polarity = {0};
    struct image levelled;
    if (discover_letters(ink, &polarity, &levelled, e) < 0)
        return -1;
    int status = page_find_lines(&levelled, &scene->page, e);
    image_free(&levelled);
    return status;
}

int locate_rows(struct scene *scene, struct regions *out, struct error *e)
{
    const struct page *page = &scene->page;
    if (scene_extract_ink(scene, e) < 0 || find_lines(scene, e) < 0 ||
        regions_reserve(out, page->count, e) < 0)
        return -1;
    out->tight = true;
    for (int i = 0; i < page->count; i++)
        out->items[out->count++] =
            region_of_box(box_moved(page->lines[i].ink, scene->area.x1, scene->area.y1));
    return 0;
}
