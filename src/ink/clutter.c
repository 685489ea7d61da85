#include "ink/clutter.h"

#include <stdlib.h>
#include <string.h>

#include "ink/histogram.h"

enum {
    INK_THRESHOLD = 180,
    WIRY = 32,  /* no letter is this many times as long as its strokes are thick */
    PALE = 190, /* a blob that is nowhere this black */
    TAG_HOLLOW = 1,
};

static bool is_wiry(const struct blob *b, int length)
{
    return (float)length > WIRY * blob_stroke(b);
}

static bool is_upright_bar(const struct blob *b)
{
    return box_height(b->box) > 8 * box_width(b->box);
}

static bool is_surely_letter(const struct blob *b)
{
    return b->tag != TAG_CLUTTER && !blob_is_mark(b) && !is_upright_bar(b) &&
           !is_wiry(b, box_height(b->box));
}

/* Tall blobs weigh most, so that neither specks nor the small parts of letters decide. */
static struct type_size measure_type(const struct blobs *blobs)
{
    enum { STEPS = 4, MAX_WEIGHT = 1024 }; /* steps to a pixel of stroke */
    const struct blob *end = blobs->items + blobs->count;
    int unit = 1;
    for (const struct blob *b = blobs->items; b < end; b++)
        if (is_surely_letter(b))
            unit = MAX(unit, 1 + box_height(b->box) / 256);
    struct histogram heights = {0}, strokes = {0};
    for (const struct blob *b = blobs->items; b < end; b++) {
        if (!is_surely_letter(b))
            continue;
        int height = box_height(b->box), weight = MIN(height, MAX_WEIGHT);
        heights.counts[height / unit] += weight;
        strokes.counts[MIN((int)(blob_stroke(b) * STEPS) / unit, 255)] += weight;
    }
    return (struct type_size){unit * histogram_percentile(&heights, 70),
                              (float)(unit * histogram_percentile(&strokes, 50)) / STEPS};
}

/* Tags the blobs that keep to the edges of their boxes. */
static void tag_hollow(struct blobs *blobs)
{
    for (struct blob *b = blobs->items; b < blobs->items + blobs->count; b++)
        b->tag =
            box_height(b->box) >= 12 && 3 * b->longest_run > box_width(b->box) ? TAG_HOLLOW : 0;
    for (const struct run *r = blobs->runs; r < blobs->runs + blobs->run_count; r++) {
        struct blob *b = &blobs->items[r->blob];
        if (b->tag != TAG_HOLLOW)
            continue;
        int edge = MIN(box_width(b->box), box_height(b->box)) / 4;
        struct box run = {r->x1, r->y, r->x2, r->y + 1};
        if (boxes_meet(run, box_grown(b->box, -edge, -edge)))
            b->tag = 0;
    }
}

/* The tallest letter inside the blob, among the first few that start below its top; or NULL. */
static const struct blob *content_of(const struct blobs *blobs, const struct blob *outer)
{
    enum { LOOKED_AT = 64 };
    const struct blob *found = NULL;
    const struct blob *end = outer + MIN(LOOKED_AT, blobs->items + blobs->count - outer);
    for (const struct blob *b = outer + 1; b < end && b->box.y1 < outer->box.y2; b++) {
        bool inside =
            b->box.x1 > outer->box.x1 && b->box.x2 < outer->box.x2 && b->box.y2 < outer->box.y2;
        if (inside && !blob_is_mark(b) && (!found || box_height(b->box) > box_height(found->box)))
            found = b;
    }
    return found;
}

/* The outside of 回 or 国 is hollow too, but square, well filled, and drawn with the same pen. */
static bool is_frame(const struct blobs *blobs, const struct blob *b)
{
    int width = box_width(b->box), height = box_height(b->box);
    float stroke = blob_stroke(b);
    if (is_wiry(b, MIN(width, height)) ||
        (2 * width > 3 * height && (float)width > 16 * stroke && (float)height > 7 * stroke))
        return true;
    const struct blob *content = content_of(blobs, b);
    if (!content || 4 * b->runs < 6 * height) /* a frame has two sides */
        return false;
    return 5 * MAX(width, height) > 7 * MIN(width, height) ||
           blob_stroke(content) > 1.6F * stroke ||
           (10 * box_width(content->box) < 3 * width && 2 * box_height(content->box) < height);
}

static void tag_frames(struct blobs *blobs)
{
    tag_hollow(blobs);
    for (struct blob *b = blobs->items; b < blobs->items + blobs->count; b++)
        b->tag = b->tag == TAG_HOLLOW && is_frame(blobs, b) ? TAG_CLUTTER : 0;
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
    if (is_upright_bar(b) && !type.height)
        return is_wiry(b, height);
    if (is_upright_bar(b))
        return 10 * height > (height == grey->height ? 16 : 22) * type.height;
    if (!blob_is_mark(b))
        return false;
    bool across = width == grey->width;
    if (type.height)
        return 2 * width > (across ? 5 : 8) * type.height;
    return width > (across ? 12 : 25) * height;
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
    int height = box_height(b->box);
    /* The top and bottom of a frame have gone with the background. */
    bool post =
        height > 4 * box_width(b->box) && 4 * height >= 3 * grey->height && blob_fill(b) > 0.9F;
    return (height == grey->height || post) && (b->box.x1 == 0 || b->box.x2 == grey->width);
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
        int gap = MAX(others.x1 - b->box.x2, b->box.x1 - others.x2), height = box_height(b->box);
        bool solid = blob_fill(b) > 0.9F, simple = 2 * b->runs <= 3 * height;
        float weight = area > 0 ? blob_stroke(b) * area / stroke : 1;
        bool taller = 4 * height > 5 * box_height(others) && gap >= 0;
        bool apart = 10 * gap > (solid ? 5 : 8) * height;
        bool unlike = (solid && weight < 0.6F) ||
                      (taller && apart && (simple || area > (float)b->area)) ||
                      (simple && (gap > 2 * height || (taller && weight > 2)));
        if (area > 0 ? unlike : solid)
            b->tag = TAG_CLUTTER;
    }
}

/* Artwork behind a crop's text shows through paler than the text. So does text of another colour,
 * but that keeps to the line, or comes in words. */
static void tag_pale_pieces(struct blobs *blobs, float stroke, const struct image *grey)
{
    struct blob *end = blobs->items + blobs->count;
    struct box strong = {0};
    int pale_letters = 0;
    for (const struct blob *b = blobs->items; b < end; b++) {
        if (!is_surely_letter(b))
            continue;
        if (b->blackest >= PALE)
            strong = box_union(strong, b->box);
        else
            pale_letters++;
    }
    const int height = box_height(strong);
    const struct box line = box_grown(strong, height, height / 6);
    for (struct blob *b = blobs->items; b < end && height; b++) {
        if (b->blackest >= PALE)
            continue;
        bool at_side = b->box.x1 == 0 || b->box.x2 == grey->width;
        bool at_end = b->box.y1 == 0 || b->box.y2 == grey->height;
        bool astray = b->box.y1 < line.y1 || b->box.y2 > line.y2;
        bool outside = b->box.x1 >= strong.x2 || b->box.x2 <= strong.x1;
        bool thin = blob_stroke(b) < stroke; /* which makes any stroke paler */
        if ((at_side && outside && (at_end || !thin)) || (at_end && astray) ||
            (pale_letters < 4 && !boxes_meet(b->box, line)))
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

    tag_pale_pieces(out, type->stroke, grey);
    tag_side_pieces(out, grey);
    return 0;
}
