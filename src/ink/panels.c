#include "ink/panels.h"

#include "image/blobs.h"

enum { OTHER_COLOUR = 24, SUDDEN = 32, MIN_HEIGHT = 10, MAX_EDGE = 10 };

static int64_t box_area(struct box b)
{
    return (int64_t)box_width(b) * box_height(b);
}

/* Heavy letters are solid rectangles with holes too, but small, narrow, or with a single hole. */
static bool has_panel_shape(const struct blob *b, const struct image *picture)
{
    int width = box_width(b->box), height = box_height(b->box);
    float fill = blob_fill(b);
    bool wide = 2 * width >= 3 * height;
    if (height < MIN_HEIGHT)
        return false;
    if (10 * box_area(b->box) >= 6 * box_area(image_box(picture)) && 10 * width >= 9 * height)
        return fill >= (wide ? 0.5F : 0.8F);
    if (wide)
        return height >= 16 && width >= 36 &&
               (fill >= (height >= 32 ? 0.82F : 0.9F) || (fill >= 0.7F && b->runs >= 2 * height));
    return (width >= 48 || (width >= 20 && 3 * width >= 2 * height)) && fill >= 0.88F;
}

/* Whether `length` pixels in a row or column are all the panel's, with no letter across them. The
 * ends are spared: corners may be round. */
static bool is_quiet(const struct image *picture, struct colour paper, int x, int y, bool across,
                     int length, int corner)
{
    struct colour before = {0};
    for (int i = corner; i < length - corner; i++) {
        struct colour here = colour_at(picture, across ? x + i : x, across ? y : y + i);
        if (colour_distance(here, paper) < OTHER_COLOUR ||
            (i > corner && colour_distance(here, before) >= SUDDEN))
            return false;
        before = here;
    }
    return true;
}

static bool has_quiet_sides(const struct image *picture, struct colour paper, struct box outside,
                            struct box in)
{
    int width = box_width(in), height = box_height(in), corner = MIN(width, height) / 2 - 1;
    return is_quiet(picture, paper, in.x1, in.y1, true, width, MIN(corner, width / 4)) &&
           is_quiet(picture, paper, in.x1, in.y2 - 1, true, width, MIN(corner, width / 4)) &&
           (outside.x1 == 0 || is_quiet(picture, paper, in.x1, in.y1, false, height, height / 3)) &&
           (outside.x2 == picture->width ||
            is_quiet(picture, paper, in.x2 - 1, in.y1, false, height, height / 3));
}

/* Steps in from the panel's edge until its border, glow or shadow is left behind. */
static bool find_inside(const struct image *picture, struct colour paper, struct box outside,
                        struct box *inside)
{
    const int side = MIN(box_width(outside), box_height(outside));
    for (int edge = side < 24 ? 1 : 2; edge <= MIN(side / 6, MAX_EDGE); edge += 2) {
        *inside = box_grown(outside, -edge, -edge);
        inside->x1 = outside.x1 == 0 ? 0 : inside->x1;
        inside->x2 = outside.x2 == picture->width ? outside.x2 : inside->x2;
        if (has_quiet_sides(picture, paper, outside, *inside))
            return true;
    }
    return false;
}

static bool overlaps_any(const struct panels *panels, struct box box)
{
    for (int i = 0; i < panels->count; i++)
        if (boxes_meet(panels->items[i].outside, box))
            return true;
    return false;
}

static void mark_other_colours(const struct image *picture, struct colour paper,
                               const struct image *mask)
{
    const struct image from = *picture;
    uint8_t near[3][256] = {{0}};
    for (int c = 0; c < 3; c++)
        for (int v = MAX(paper.rgb[c] - OTHER_COLOUR + 1, 0);
             v < MIN(paper.rgb[c] + OTHER_COLOUR, 256); v++)
            near[c][v] = 255;
    for (int y = 0; y < from.height; y++) {
        uint8_t *out = image_row(mask, y);
        for (int x = 0; x < from.width; x++) {
            const struct colour p = colour_at(&from, x, y);
            out[x] = near[0][p.rgb[0]] & near[1][p.rgb[1]] & near[2][p.rgb[2]];
        }
    }
}

void panels_find(const struct image *picture, struct colour paper, const struct image *scratch,
                 struct panels *out)
{
    out->count = 0;
    struct blobs blobs = {0};
    struct error too_busy; /* to have panels: it is read as one piece */
    mark_other_colours(picture, paper, scratch);
    blobs_find(scratch, 128, &blobs, &too_busy);
    for (int i = 0; i < blobs.count && out->count < MAX_PANELS; i++) {
        struct box box = blobs.items[i].box;
        if (!has_panel_shape(&blobs.items[i], picture) || overlaps_any(out, box))
            continue;
        struct box inside;
        if (find_inside(picture, paper, box, &inside))
            out->items[out->count++] = (struct panel){box, inside};
    }
    blobs_free(&blobs);
}
