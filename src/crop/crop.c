#include "crop/crop.h"

#include "image/resize.h"
#include "image/transparency.h"
#include "ink/framing.h"

_Static_assert((int)SPEC_MAX_HEIGHT <= (int)RESIZE_MAX_HEIGHT, "lines are scaled for any model");

/* `height` is that of the type, which is more than the ink's for a line such as 一 or =. */
static struct box add_margins(struct box ink, int height, struct margins margins)
{
    int rows = (int)(((int64_t)height * 100 + margins.ink_percent / 2) / margins.ink_percent);
    int spare = MAX(rows - box_height(ink), 2);
    int margin = (int)divide_up((size_t)height * margins.margin_percent, 100);
    struct box frame = box_grown(ink, MIN(margin, box_width(ink) + 8), spare / 2);
    frame.y2 += spare % 2;
    return frame;
}

/* `row` is NULL unless locate_rows found the region. */
static int cut_ink(struct scene *scene, const struct text_line *row, int ink_percent,
                   struct crop *out, struct error *e)
{
    if (scene_extract_ink(scene, e) < 0)
        return -1;
    struct box frame = box_moved(out->frame, -scene->area.x1, -scene->area.y1);
    if (row && scene->letter.mode != LETTER_NONE)
        return draw_line(&scene->ink, &scene->page, row, frame, ink_percent, &out->pixels, e);
    if (box_width(frame) > box_width(out->box) || box_height(frame) > box_height(out->box))
        return copy_frame(&scene->ink, frame, &out->pixels, e);
    out->pixels = image_view(&scene->ink, frame);
    return 0;
}

/* Fills `out` from the pixels of its box, whose edges continue into the rest of its frame. */
static int extend_to_frame(const struct image *seen, int channels, struct crop *out,
                           struct error *e)
{
    if (image_new(&out->pixels, box_width(out->frame), box_height(out->frame), channels, e) < 0)
        return -1;
    const int left = out->box.x1 - out->frame.x1, top = out->box.y1 - out->frame.y1;
    for (int y = 0; y < out->pixels.height; y++) {
        uint8_t *to = image_row(&out->pixels, y);
        for (int x = 0; x < out->pixels.width; x++) {
            struct colour colour = colour_at(seen, MIN(MAX(x - left, 0), seen->width - 1),
                                             MIN(MAX(y - top, 0), seen->height - 1));
            for (int c = 0; c < channels; c++)
                *to++ = colour.rgb[c];
        }
    }
    return 0;
}

/* The picture as it is, in grey or in colour. */
static int cut_plain(const struct scene *scene, int channels, struct crop *out, struct error *e)
{
    const struct letter_options plain = {.mode = LETTER_NONE};
    struct image part = image_view(scene->picture, out->box), opaque, grey = {0};
    if (make_opaque(&part, &opaque, e) < 0)
        return -1;
    int status = channels == 1 ? letters_extract(&opaque, image_box(&opaque), &plain, &grey, e) : 0;
    if (status == 0)
        status = extend_to_frame(channels == 1 ? &grey : &opaque, channels, out, e);
    image_free(&grey);
    image_free(&opaque);
    return status;
}

int crop_region(struct scene *scene, const struct regions *regions, size_t index,
                const struct model_spec *spec, struct crop *out, struct error *e)
{
    const struct text_line *row = scene->page.count ? &scene->page.lines[index] : NULL;
    struct box frame = region_bounds(&regions->items[index]);
    if (regions->tight)
        frame = add_margins(frame, row ? row->height : box_height(frame), spec->margins);
    *out = (struct crop){.frame = frame, .box = box_intersection(frame, scene->area)};

    /* A rule for the letters that the request names holds for any model. */
    bool as_ink = spec->dark_on_white || scene->letter.mode != LETTER_AUTO || scene->letter.compat;
    if (as_ink ? cut_ink(scene, row, spec->margins.ink_percent, out, e) < 0
               : cut_plain(scene, spec_channel_count(spec), out, e) < 0)
        return -1;
    return scene->letter.compat ? 0 : shrink_tall_line(&out->pixels, spec->height, e);
}

void crop_to_tensor(const struct crop *crop, const struct model_spec *spec, int columns, float *out)
{
    const size_t size = (size_t)columns * spec->height;
    for (int c = 0; c < spec_channel_count(spec); c++, out += size) {
        int source = spec->channels == CHANNELS_BGR ? 2 - c : c;
        resize_to_floats(&crop->pixels, crop->pixels.channels == 1 ? 0 : source, columns,
                         spec->height, out);
        const float mean = spec->mean[c], std = spec->std[c];
        for (size_t i = 0; (mean != 0 || std != 1) && i < size; i++)
            out[i] = (out[i] - mean) / std;
    }
}
