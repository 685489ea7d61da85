#include "image/clutter.h"

#include <stdlib.h>
#include <string.h>

#include "image/histogram.h"

enum {
    INK_THRESHOLD = 170,
    WIRY = 32, /* no letter is this many times as long as its strokes are thick */
    FRAME_SUSPECT = 1,
};

static bool is_wiry(const struct blob *b, int length)
{
    return (float)length > WIRY * blob_stroke(b);
}

/* Tall blobs weigh most, so that neither specks nor the small parts of letters decide. */
static struct type_size measure_type(const struct blobs *blobs)
{
    enum { STEPS = 4 }; /* to a pixel of stroke */
    struct histogram heights = {0}, strokes = {0};
    int tallest = 0;
    for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++)
        if (b->tag != TAG_CLUTTER && !blob_is_mark(b) && !is_wiry(b, box_height(b->box)))
            tallest = MAX(tallest, box_height(b->box));
    const int unit = 1 + tallest / 256;
    for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
        int height = box_height(b->box);
        if (b->tag == TAG_CLUTTER || blob_is_mark(b) || is_wiry(b, height))
            continue;
        heights.counts[height / unit] += MIN(height, 1024);
        strokes.counts[MIN((int)(blob_stroke(b) * STEPS) / unit, 255)] += MIN(height, 1024);
    }
    return (struct type_size){unit * histogram_percentile(&heights, 70),
                              (float)(unit * histogram_percentile(&strokes, 50)) / STEPS};
}

/* A frame keeps to the edge of its box. So does the outside of 回, but that is square and sturdy.
 */
static void tag_frames(struct blobs *blobs)
{
    for (struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
        int width = box_width(b->box), height = box_height(b->box);
        float stroke = blob_stroke(b);
        bool oblong = 2 * width > 3 * height && (float)width > 16 * stroke &&
                      (float)height > 7 * stroke && height >= 12 && 2 * b->longest_run > width;
        if (oblong || is_wiry(b, MIN(width, height)))
            b->tag = FRAME_SUSPECT;
    }
    for (const struct run *r = blobs->runs; r < blobs->runs + blobs->run_count; r++) {
        struct blob *b = &blobs->items[r->blob];
        if (b->tag != FRAME_SUSPECT)
            continue;
        int edge = MIN(box_width(b->box), box_height(b->box)) / 4;
        struct box run = {r->x1, r->y, r->x2, r->y + 1};
        if (!box_is_empty(box_intersection(run, box_grown(b->box, -edge, -edge))))
            b->tag = 0;
    }
    for (struct blob *b = blobs->items; b < blobs->items + blobs->count; b++)
        b->tag = b->tag == FRAME_SUSPECT ? TAG_CLUTTER : 0;
}

static bool is_ink(const struct image *grey, int x, int y)
{
    return y >= 0 && y < grey->height && image_row(grey, y)[x] < INK_THRESHOLD;
}

/* Spares the pixels where a descender crosses, and takes the rule's soft edge along. */
static void erase_level_run(const struct image *grey, const struct run *r, int thickness)
{
    for (int x = r->x1; x < r->x2; x++) {
        if (is_ink(grey, x, r->y - thickness) && is_ink(grey, x, r->y + thickness))
            continue;
        for (int y = MAX(r->y - 1, 0); y <= MIN(r->y + 1, grey->height - 1); y++)
            if (y == r->y || !is_ink(grey, x, y))
                image_row(grey, y)[x] = 255;
    }
}

/* Erases the column of ink that starts at the pixel, if it is long enough. */
static bool erase_upright_run(const struct image *grey, int x, int y, int min_length)
{
    if (!is_ink(grey, x, y) || is_ink(grey, x, y - 1))
        return false;
    int end = y;
    while (is_ink(grey, x, end))
        end++;
    if (end - y < min_length)
        return false;
    for (; y < end; y++)
        image_row(grey, y)[x] = 255;
    return true;
}

static bool erase_rules(const struct image *grey, const struct blobs *blobs, struct type_size type)
{
    bool erased = false;
    const struct run *end = blobs->runs + blobs->run_count;
    for (const struct run *r = blobs->runs; r < end; r++) {
        const struct blob *b = &blobs->items[r->blob];
        int height = box_height(b->box);
        if (b->tag == TAG_CLUTTER || !is_wiry(b, height))
            continue;
        int min_length = type.height ? MAX(2 * type.height, height / 2) : height * 9 / 10;
        for (int x = r->x1; x < r->x2; x++)
            erased |= erase_upright_run(grey, x, r->y, min_length);
    }
    for (const struct run *r = blobs->runs; r < end; r++) {
        const struct blob *b = &blobs->items[r->blob];
        int length = r->x2 - r->x1;
        if (b->tag != TAG_CLUTTER && !blob_is_mark(b) && length >= 3 * type.height &&
            is_wiry(b, 2 * length)) {
            erase_level_run(grey, r, (int)blob_stroke(b) + 2);
            erased = true;
        }
    }
    return erased;
}

static bool is_rule(const struct blob *b, struct type_size type, const struct image *grey)
{
    int width = box_width(b->box), height = box_height(b->box);
    if (height > 8 * width)
        return type.height ? height > 2 * type.height : is_wiry(b, height);
    if (!blob_is_mark(b))
        return false;
    if (type.height)
        return width > 4 * type.height;
    return width > (width == grey->width ? 12 : 25) * height;
}

static bool is_clutter(const struct blob *b, struct type_size type, const struct image *grey)
{
    bool speck = (float)b->area < type.stroke * type.stroke / 4;
    bool patch = type.height && blob_is_mark(b) && blob_stroke(b) > 4 * type.stroke;
    return speck || patch || is_rule(b, type, grey);
}

/* Whether it runs down all of one side: artwork, a frame, or the first letter of a tight crop. */
static bool lines_a_side(const struct blob *b, const struct image *grey)
{
    return box_height(b->box) == grey->height && (b->box.x1 == 0 || b->box.x2 == grey->width);
}

/* Such a blob is a letter only if it resembles the others, and stands near them. */
static void tag_side_pieces(struct blobs *blobs, const struct image *grey)
{
    struct blob *end = blobs->items + blobs->count;
    struct box others = {0};
    float area = 0, stroke = 0;
    for (const struct blob *b = blobs->items; b < end; b++) {
        if (b->tag != TAG_CLUTTER && !lines_a_side(b, grey) && !blob_is_mark(b)) {
            others = box_union(others, b->box);
            area += (float)b->area;
            stroke += (float)b->area * blob_stroke(b);
        }
    }
    for (struct blob *b = blobs->items; b < end; b++) {
        if (!lines_a_side(b, grey))
            continue;
        bool solid = blob_fill(b) > 0.9F;
        int gap = MAX(others.x1 - b->box.x2, b->box.x1 - others.x2), height = grey->height;
        float weight = area > 0 ? blob_stroke(b) * area / stroke : 1;
        bool taller = 4 * height > 5 * box_height(others) && gap >= 0;
        bool apart = 10 * gap > (solid ? 5 : 8) * height || 2 * box_height(others) < height;
        if (area == 0 ? solid : (solid && weight < 0.6F) || (taller && (apart || weight > 2)))
            b->tag = TAG_CLUTTER;
    }
}

int find_text_blobs(const struct image *grey, struct blobs *out, struct type_size *type,
                    struct error *e)
{
    if (blobs_find(grey, INK_THRESHOLD, out, e) < 0)
        return -1;
    tag_frames(out);
    *type = measure_type(out);
    if (erase_rules(grey, out, *type)) {
        if (blobs_find(grey, INK_THRESHOLD, out, e) < 0)
            return -1;
        tag_frames(out);
        *type = measure_type(out);
    }
    for (struct blob *b = out->items; b < out->items + out->count; b++)
        if (is_clutter(b, *type, grey))
            b->tag = TAG_CLUTTER;
    tag_side_pieces(out, grey);
    return 0;
}
