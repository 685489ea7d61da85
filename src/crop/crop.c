#include "crop/crop.h"

#include <string.h>

#include "crop/warp.h"
#include "image/resize.h"
#include "ink/extract.h"
#include "ink/histogram.h"

_Static_assert((int)SPEC_MAX_HEIGHT <= (int)RESIZE_MAX_HEIGHT, "lines are scaled for any model");

/* A crop with less contrast is not stretched to the full, which would make its grain look solid. */
#define FAINTEST (16.0F / 255)
/* Around the ink, a row for each so many of its own holds soft edges and faint ends of strokes. */
#define ROWS_PER_FRINGE 16
enum { WIDEST_SPARE = 8 /* pixels of margin, past a narrow region's own width */ };

static struct box add_margins(struct box ink, struct margins margins)
{
    const int64_t height = box_height(ink);
    const int rows = (int)((height * 100 + margins.ink_percent / 2) / margins.ink_percent);
    const int spare = MAX(rows - box_height(ink), margins.ink_percent < 100 ? 2 : 0);
    const int margin = (int)divide_up((size_t)height * margins.margin_percent, 100);
    struct box frame = box_grown(ink, MIN(margin, box_width(ink) + WIDEST_SPARE), spare / 2);
    frame.y2 += spare % 2;
    return frame;
}

/* Replaces the pixels, which show `part` of the frame, by the whole frame. The rest is plain: white
 * paper, or else the colour of their border. */
static int fill_frame(struct image *pixels, struct box part, struct box frame, bool on_white,
                      struct error *e)
{
    if (box_width(part) == box_width(frame) && box_height(part) == box_height(frame))
        return 0;
    struct image whole;
    const int channels = pixels->channels;
    if (image_new(&whole, box_width(frame), box_height(frame), channels, e) < 0)
        return -1;
    for (int c = 0; c < channels; c++) {
        const uint8_t ground = on_white ? 255 : (uint8_t)border_median(pixels, c);
        for (int x = 0; x < whole.width; x++)
            whole.pixels[x * channels + c] = ground;
    }
    for (int y = 1; y < whole.height; y++)
        memcpy(image_row(&whole, y), whole.pixels, (size_t)whole.width * channels);
    struct image place = image_view(&whole, box_moved(part, -frame.x1, -frame.y1));
    image_copy(&place, pixels);
    image_free(pixels);
    *pixels = whole;
    return 0;
}

/* A piece of the scene, and boxes in its own pixels. */
struct cutting {
    struct image seen;
    struct box ink;   /* holds the text */
    struct box frame; /* may stick out */
};

static int prepare(const struct cutting *cut, const struct letter_options *letter,
                   const struct model_spec *spec, struct look look, struct image *out,
                   struct error *e)
{
    const struct box seen = image_box(&cut->seen);
    const bool as_given = letter->mode != LETTER_AUTO;
    const bool extracts = spec->dark_on_white && letter->mode != LETTER_NONE &&
                          (!as_given || look.margins.ink_percent);
    if (!extracts && (as_given || spec_channel_count(spec) > 1))
        *out = image_view(&cut->seen, seen);
    else if (grey_of(&cut->seen, look.grey, out, e) < 0)
        return -1;
    if (!extracts)
        return fill_frame(out, seen, cut->frame, false, e);

    if (!as_given)
        make_text_dark(out, look.reversed);
    level_ink(out);
    const int fringe = 1 + box_height(cut->ink) / ROWS_PER_FRINGE;
    const struct box kept = box_intersection(box_grown(cut->ink, fringe, fringe), seen);
    void *memory = out->memory;
    *out = image_view(out, kept);
    out->memory = memory;
    return fill_frame(out, kept, cut->frame, true, e);
}

static bool is_level(const struct region *region)
{
    const struct corner *c = region->corners;
    return c[0].y == c[1].y && c[0].x == c[3].x && c[0].x <= c[1].x && c[0].y <= c[3].y;
}

static void cut_level(const struct scene *scene, const struct region *region, struct look look,
                      struct crop *out, struct cutting *cut)
{
    const struct box ink = region_bounds(region);
    const struct box frame = look.margins.ink_percent ? add_margins(ink, look.margins) : ink;
    out->box = box_intersection(frame, scene->area);
    out->frame = look.extends ? frame : out->box;
    out->cut_short = memcmp(&frame, &out->frame, sizeof frame) != 0;
    cut->seen = image_view(&scene->surface, box_moved(out->box, -scene->area.x1, -scene->area.y1));
    cut->ink = box_moved(ink, -out->box.x1, -out->box.y1);
    cut->frame = box_moved(out->frame, -out->box.x1, -out->box.y1);
}

static int cut_slanted(const struct scene *scene, const struct region *region,
                       struct margins margins, struct crop *out, struct cutting *cut,
                       struct error *e)
{
    const struct corner *c = region->corners;
    const struct corner along = {c[1].x - c[0].x, c[1].y - c[0].y};
    const struct corner down = {c[3].x - c[0].x, c[3].y - c[0].y};
    const double length = hypot(along.x, along.y), height = hypot(down.x, down.y);
    const double side = height * margins.margin_percent / 100;
    const double above = margins.ink_percent ? height * (100.0 / margins.ink_percent - 1) / 2 : 0;
    struct region in_surface;
    for (int i = 0; i < 4; i++) {
        const double on = (i == 1 || i == 2 ? side : -side) / MAX(length, 1);
        const double under = (i >= 2 ? above : -above) / MAX(height, 1);
        const struct corner moved = {c[i].x + on * along.x + under * down.x,
                                     c[i].y + on * along.y + under * down.y};
        out->outline.corners[i] = moved;
        in_surface.corners[i] = (struct corner){moved.x - scene->area.x1, moved.y - scene->area.y1};
    }
    out->slanted = true;
    out->frame = region_bounds(&out->outline);
    out->box = box_intersection(out->frame, scene->area);
    if (warp_region(&scene->surface, &in_surface, &cut->seen, e) < 0)
        return -1;
    cut->frame = image_box(&cut->seen);
    cut->ink = box_grown(cut->frame, -(int)side, -(int)above);
    return 0;
}

int crop_region(const struct scene *scene, const struct region *region,
                const struct model_spec *spec, struct look look, struct crop *out, struct error *e)
{
    struct cutting cut = {0};
    *out = (struct crop){0};
    look.extends |= spec->dark_on_white;
    if (is_level(region))
        cut_level(scene, region, look, out, &cut);
    else if (cut_slanted(scene, region, look.margins, out, &cut, e) < 0)
        return -1;
    int status = prepare(&cut, &scene->letter, spec, look, &out->pixels, e);
    if (out->pixels.memory)
        image_free(&cut.seen);
    else /* they are a view of what was seen */
        out->pixels.memory = cut.seen.memory;
    if (status < 0 || scene->letter.compat)
        return status;
    return shrink_tall_line(&out->pixels, spec->height, e);
}

static void stretch(float *values, size_t count)
{
    float low = 1, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    const float gain = 1 / MAX(high - low, FAINTEST);
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - low) * gain;
}

void crop_to_tensor(const struct crop *crop, const struct model_spec *spec, int columns, float *out)
{
    const size_t size = (size_t)columns * spec->height;
    const int channels = spec_channel_count(spec);
    for (int c = 0; c < channels; c++) {
        int source = spec->channels == CHANNELS_BGR ? 2 - c : c;
        resize_to_floats(&crop->pixels, crop->pixels.channels < 3 ? 0 : source, columns,
                         spec->height, out + c * size);
    }
    if (spec->stretch)
        stretch(out, channels * size);
    for (int c = 0; c < channels; c++, out += size) {
        const float mean = spec->mean[c], std = spec->std[c];
        for (size_t i = 0; (mean != 0 || std != 1) && i < size; i++)
            out[i] = (out[i] - mean) / std;
    }
}
