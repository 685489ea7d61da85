#include "ink/discover.h"

#include <string.h>

#include "image/transparency.h"
#include "ink/blank.h"
#include "ink/levels.h"
#include "ink/panels.h"

enum {
    MAX_NESTING = 3, /* a button in a dialogue in a window */
    SHADOW_CONTRAST = 56,
};

/* Each function here returns 1 if it found anything, 0 for a blank, and -1 on failure. */
static int read_surface(const struct image *picture, int nesting, struct polarity *polarity,
                        struct image *grey, struct error *e);

static int read_plain(const struct image *picture, struct colour paper, struct polarity *polarity,
                      const struct image *grey, struct error *e)
{
    if (shade_text_dark(picture, paper, polarity, grey, e) < 0)
        return -1;
    if (is_blank(grey) && !smoothing_reveals_ink(grey)) {
        image_fill(grey, 255);
        return 0;
    }
    return level_background(grey, e) < 0 ? -1 : 1;
}

static void paint(const struct image *picture, struct box box, struct colour colour)
{
    struct image part = image_view(picture, box_intersection(box, image_box(picture)));
    for (int y = 0; y < part.height; y++)
        for (int x = 0; x < part.width; x++)
            for (int c = 0; c < MIN(part.channels, 3); c++)
                image_row(&part, y)[x * part.channels + c] = colour.rgb[c];
}

/* Read alone, the mere shadow of a panel would be stretched to black. */
static bool stands_out(const struct image *picture, struct colour paper)
{
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
            if (colour_distance(colour_at(picture, x, y), paper) >= SHADOW_CONTRAST)
                return true;
    return false;
}

/* Reads what lies around the panels that have content, and lays their content over it. */
static int combine(const struct image *picture, struct colour paper, const struct panels *panels,
                   const struct image *contents, struct polarity *polarity,
                   const struct image *grey, struct error *e)
{
    struct image rest;
    if (image_new(&rest, picture->width, picture->height, picture->channels, e) < 0)
        return -1;
    image_copy(&rest, picture);
    for (int i = 0; i < panels->count; i++)
        if (contents[i].pixels)
            paint(&rest, box_grown(panels->items[i].outside, 2, 2), paper);
    image_fill(grey, 255);
    int status = stands_out(&rest, paper) ? read_plain(&rest, paper, polarity, grey, e) : 0;
    image_free(&rest);
    for (int i = 0; i < panels->count; i++) {
        struct image place = image_view(grey, panels->items[i].inside);
        if (contents[i].pixels)
            image_copy(&place, &contents[i]);
    }
    return status < 0 ? -1 : 1;
}

/* Each panel has colours of its own, and perhaps light text where the page has dark. One with
 * nothing in it stays part of the page: it may be a thick stroke. */
static int read_with_panels(const struct image *picture, struct colour paper,
                            const struct panels *panels, int nesting, struct polarity *polarity,
                            const struct image *grey, struct error *e)
{
    struct image contents[MAX_PANELS];
    memset(contents, 0, panels->count * sizeof contents[0]);
    int status = 0;
    for (int i = 0; i < panels->count && status >= 0; i++) {
        struct image inside = image_view(picture, panels->items[i].inside);
        int found = read_surface(&inside, nesting + 1, polarity, &contents[i], e);
        if (found == 0)
            image_free(&contents[i]);
        else
            status = found;
    }
    if (status > 0)
        status = combine(picture, paper, panels, contents, polarity, grey, e);
    else if (status == 0)
        status = read_plain(picture, paper, polarity, grey, e);
    for (int i = 0; i < panels->count; i++)
        image_free(&contents[i]);
    return status;
}

static int read_surface(const struct image *picture, int nesting, struct polarity *polarity,
                        struct image *grey, struct error *e)
{
    if (image_new(grey, picture->width, picture->height, 1, e) < 0)
        return -1;
    struct colour paper = border_colour(picture);
    struct panels panels;
    panels.count = 0;
    if (nesting < MAX_NESTING)
        panels_find(picture, paper, grey, &panels);
    return read_with_panels(picture, paper, &panels, nesting, polarity, grey, e);
}

int discover_letters(const struct image *picture, struct polarity *polarity, struct image *grey,
                     struct error *e)
{
    struct image opaque;
    *grey = (struct image){0};
    if (make_opaque(picture, &opaque, e) < 0)
        return -1;
    int status = read_surface(&opaque, 0, polarity, grey, e);
    image_free(&opaque);
    if (status >= 0)
        return 0;
    image_free(grey);
    return -1;
}
