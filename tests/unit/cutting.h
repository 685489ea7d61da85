/* The first two stages in one call, for tests that look at what a network would be given. */
#pragma once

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
        struct box frame;
    } items[1];
    size_t count;
    bool maybe_several; /* so that it takes a detector */
    struct scene scene;
};

static inline void lines_free(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        image_free(&lines->items[i].grey);
    scene_close(&lines->scene);
    *lines = (struct lines){0};
}

static inline int lines_cut(const struct image *picture, const struct line_options *o,
                            struct lines *out, struct error *e)
{
    const struct model_spec spec = spec_default(MARGINS_SNUG);
    *out = (struct lines){.scene = {.letter = o->letter}};
    const struct scene *scene = &out->scene;
    struct run run;
    int status = scene_open(&out->scene, picture, o->area, o->max_pixels, e);
    const enum area_content content =
        status < 0 ? AREA_FAILED
                   : (o->layout == LAYOUT_AUTO ? locate_trimmed : locate_whole)(scene, &run, e);
    out->maybe_several = content == AREA_SEVERAL;
    status = MIN(content, 0);
    if (content == AREA_ONE_RUN) {
        const struct look look = {spec.margins, .reversed = o->reversed};
        const struct run frame =
            run_moved(crop_frame(&run, spec.margins), scene->area.x1, scene->area.y1);
        struct crop crop;
        status = crop_make(&scene->surface, scene->letter.mode, &run, &spec, look, &crop, e);
        out->items[out->count++] = (struct line){crop.pixels, run_bounds(&frame)};
    }
    if (status < 0)
        lines_free(out);
    return status;
}
