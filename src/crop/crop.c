#include "crop/crop.h"

#include <stdlib.h>

#include "crop/column.h"
#include "crop/even.h"
#include "crop/warp.h"
#include "image/resize.h"
#include "ink/extent.h"
#include "ink/extract.h"
#include "ink/histogram.h"

_Static_assert((int)SPEC_MAX_HEIGHT <= (int)RESIZE_MAX_HEIGHT, "lines are scaled for any model");

/* A crop with less contrast is not stretched to the full, which would make its grain look solid. */
#define FAINTEST (16.0F / 255)
/* Around the ink, a row for each so many of its own holds soft edges and faint ends of strokes. */
#define ROWS_PER_FRINGE 16
enum { WIDEST_SPARE = 8 /* pixels of margin, past a narrow run's own length */ };

struct run crop_frame(const struct run *run, struct margins margins)
{
    struct run frame = *run;
    if (!run->is_tight)
        return frame;
    const double spare = fmax(round(run->thickness * 100 / margins.ink_percent - run->thickness),
                              margins.ink_percent < 100 ? 2 : 0);
    const double side = ceil(run->thickness * margins.margin_percent / 100);
    frame.length += 2 * fmin(side, ceil(run->length) + WIDEST_SPARE);
    frame.thickness += spare;
    frame.middle = run_point(run, 0, fmod(spare, 2) / 2); /* its edges stay between pixels */
    frame.is_tight = false;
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
    if (image_new(&whole, box_width(frame), box_height(frame), pixels->channels, e) < 0)
        return -1;
    if (on_white)
        image_fill(&whole, 255);
    else
        fill_as_border(&whole, pixels);
    struct image place = image_view(&whole, box_moved(part, -frame.x1, -frame.y1));
    image_copy(&place, pixels);
    image_free(pixels);
    *pixels = whole;
    return 0;
}

/* A level line, and boxes in its own pixels. */
struct cutting {
    struct image seen;
    struct box ink;   /* holds the text */
    struct box frame; /* may stick out */
};

static int prepare(const struct cutting *cut, enum letter_mode letter, bool has_margins,
                   const struct model_spec *spec, struct look look, struct image *out,
                   struct error *e)
{
    const struct box seen = image_box(&cut->seen);
    const bool as_given = letter != LETTER_AUTO;
    const bool extracts =
        spec->dark_on_white && letter != LETTER_NONE && (!as_given || has_margins);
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

static int cut_level(const struct image *picture, const struct run *run, const struct run *frame,
                     bool extends, struct cutting *cut, struct crop *out)
{
    const struct box whole = run_bounds(frame), box = box_intersection(whole, image_box(picture));
    const struct box shown = extends ? whole : box;
    *cut = (struct cutting){image_view(picture, box), box_moved(run_bounds(run), -box.x1, -box.y1),
                            box_moved(shown, -box.x1, -box.y1)};
    out->start = shown.x1 - run->middle.x;
    out->length = box_width(shown);
    return 0;
}

static int cut_turned(const struct image *picture, const struct run *run, const struct run *frame,
                      struct cutting *cut, struct crop *out, struct error *e)
{
    if (warp_run(picture, frame, &cut->seen, e) < 0)
        return -1;
    cut->frame = image_box(&cut->seen);
    cut->ink = box_grown(cut->frame, (int)(run->length - frame->length) / 2,
                         (int)(run->thickness - frame->thickness) / 2);
    out->length = cut->seen.width;
    out->start = -out->length / 2;
    return 0;
}

/* A quarter turn back from the column's direction, its frame is a tall picture. */
static int cut_stacked(const struct image *picture, const struct run *run, const struct run *frame,
                       struct cutting *cut, struct crop *out, struct error *e)
{
    const struct run standing = {frame->middle,
                                 {frame->along.y, -frame->along.x},
                                 frame->thickness,
                                 frame->length,
                                 .sureness = 1};
    struct image column;
    if (warp_run(picture, &standing, &column, e) < 0)
        return -1;
    struct box ink = box_grown(image_box(&column), (int)(run->thickness - frame->thickness) / 2,
                               (int)(run->length - frame->length) / 2);
    if (!run->is_tight) {
        struct image grey;
        if (grey_of(&column, GREY_CONTRAST, &grey, e) < 0) {
            image_free(&column);
            return -1;
        }
        const struct box found = ink_extent_of(&grey).box;
        ink = box_is_empty(found) ? ink : found;
        image_free(&grey);
    }
    const int height = MAX(column.width, box_width(ink) * 5 / 4);
    const int status = column_to_line(&column, ink, height, &cut->seen, &out->cuts, e);
    cut->ink = cut->frame = image_box(&cut->seen);
    out->start = -column.height / 2.0;
    out->length = cut->seen.width;
    image_free(&column);
    return status;
}

static int even_out(struct crop *crop, struct error *e)
{
    struct image line = crop->pixels;
    const int status = line_evened(&line, &crop->pixels, &crop->cuts, e);
    crop->length = crop->pixels.width;
    image_free(&line);
    return status;
}

int crop_make(const struct image *picture, enum letter_mode letter, const struct run *run,
              const struct model_spec *spec, struct look look, struct crop *out, struct error *e)
{
    const struct run frame = crop_frame(run, look.margins);
    struct cutting cut = {0};
    *out = (struct crop){0};
    int status = look.stacked        ? cut_stacked(picture, run, &frame, &cut, out, e)
                 : run->along.x == 1 ? cut_level(picture, run, &frame,
                                                 look.extends || spec->dark_on_white, &cut, out)
                                     : cut_turned(picture, run, &frame, &cut, out, e);
    if (status == 0)
        status = prepare(&cut, letter, run->is_tight, spec, look, &out->pixels, e);
    if (out->pixels.memory)
        image_free(&cut.seen);
    else /* they are a view of what was seen */
        out->pixels.memory = cut.seen.memory;
    return status == 0 && look.evened ? even_out(out, e) : status;
}

double crop_place(const struct crop *crop, double share)
{
    const struct cuts *cuts = &crop->cuts;
    if (!cuts->places)
        return crop->start + share * crop->length;
    const double pieces =
        (share * crop->length - cuts->margin) * cuts->pieces / (crop->length - 2 * cuts->margin);
    const int i = MIN(MAX((int)pieces, 0), cuts->pieces - 1);
    return crop->start + cuts->places[i] + (pieces - i) * (cuts->places[i + 1] - cuts->places[i]);
}

void crop_free(struct crop *crop)
{
    image_free(&crop->pixels);
    free(crop->cuts.places);
    *crop = (struct crop){0};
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

void crop_to_tensor(const struct image *line, const struct model_spec *spec, int columns,
                    float *out)
{
    const size_t size = (size_t)columns * spec->height;
    const int channels = spec_channel_count(spec);
    for (int c = 0; c < channels; c++) {
        int source = spec->channels == CHANNELS_BGR ? 2 - c : c;
        resize_to_floats(line, line->channels < 3 ? 0 : source, columns, spec->height,
                         out + c * size);
    }
    if (spec->stretch)
        stretch(out, channels * size);
    for (int c = 0; c < channels; c++, out += size) {
        const float mean = spec->mean[c], std = spec->std[c];
        for (size_t i = 0; (mean != 0 || std != 1) && i < size; i++)
            out[i] = (out[i] - mean) / std;
    }
}
