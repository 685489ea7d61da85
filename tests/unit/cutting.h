/* The first two stages in one call, for tests that look at what a network would be given. */
#pragma once

#include <stdlib.h>

#include "crop/crop.h"
#include "locate/locators.h"

enum { LINE_HEIGHT = 32 };

struct line_options {
    const struct box *area;
    struct letter_options letter;
    enum { LAYOUT_AUTO, LAYOUT_LINE } layout;
    size_t max_pixels, max_lines;
    bool reversed;
};

struct lines {
    struct line {
        struct image grey;
        struct box frame, box;
    } * items;
    size_t count;
    bool maybe_several; /* so that it takes a detector */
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
    const struct model_spec spec = spec_default(MARGINS_SNUG);
    struct regions regions = {.limit = o->max_lines};
    *out = (struct lines){.scene = {.letter = o->letter}};
    int status = scene_open(&out->scene, picture, o->area, o->max_pixels, e);
    if (status == 0)
        status =
            (o->layout == LAYOUT_AUTO ? locate_trimmed : locate_whole)(&out->scene, &regions, e);
    out->maybe_several = status > 0;
    status = MIN(status, 0);
    const struct look look = {regions.tight ? spec.margins : (struct margins){0},
                              .reversed = o->reversed};
    out->items = calloc(regions.count + 1, sizeof *out->items);
    if (!out->items)
        abort();
    while (status == 0 && out->count < regions.count) {
        struct crop crop;
        status = crop_region(&out->scene, &regions.items[out->count], &spec, look, &crop, e);
        out->items[out->count++] = (struct line){crop.pixels, crop.frame, crop.box};
    }
    regions_free(&regions);
    if (status < 0)
        lines_free(out);
    return status;
}
