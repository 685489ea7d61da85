/* The first two stages in one call, for tests that look at what a network would be given. */
#pragma once

#include <stdlib.h>

#include "crop/crop.h"
#include "locate/locators.h"

enum { LINE_HEIGHT = 32 };

struct line_options {
    const struct box *area;
    struct letter_options letter;
    enum { LAYOUT_AUTO, LAYOUT_LINE, LAYOUT_UPSTREAM } layout;
    size_t max_pixels, max_lines;
    bool reversed;
};

struct lines {
    struct line {
        struct image grey;
        struct box frame, box;
    } * items;
    size_t count;
    struct scene scene;
};

static inline void lines_free(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        image_free(&lines->items[i].grey);
    free(lines->items);
    scene_close(&lines->scene);
    *lines = (struct lines){0};
}

static inline int lines_cut(const struct image *picture, const struct line_options *o,
                            struct lines *out, struct error *e)
{
    int (*const locators[])(struct scene *, struct regions *,
                            struct error *) = {locate_rows, locate_whole, locate_as_upstream};
    const struct model_spec spec = spec_default(MARGINS_SNUG);
    struct regions regions = {.limit = o->max_lines};
    *out = (struct lines){.scene = {picture, o->letter, .polarity.reversed = o->reversed}};
    int status = scene_open(&out->scene, o->area, o->max_pixels, e);
    if (status == 0)
        status = locators[o->layout](&out->scene, &regions, e);
    out->items = calloc(regions.count + 1, sizeof *out->items);
    if (!out->items)
        abort();
    while (status == 0 && out->count < regions.count) {
        struct crop crop;
        status = crop_region(&out->scene, &regions, out->count, &spec, &crop, e);
        out->items[out->count++] = (struct line){crop.pixels, crop.frame, crop.box};
    }
    free(regions.items);
    if (status < 0)
        lines_free(out);
    return status;
}
