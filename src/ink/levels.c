#include "ink/levels.h"

#include <stdlib.h>
#include <string.h>

#include "ink/histogram.h"

enum { LANES = 16, FAINT = 40, MIN_INK_PIXELS = 8, PALEST_TEXT = 220 };

/* to[i] becomes the lighter, or the darker, of itself and from[i]. The two may overlap. */
static inline void combine_block(uint8_t *to, const uint8_t *from, bool lighter)
{
    uint8_t a[LANES], b[LANES];
    memcpy(a, to, LANES);
    memcpy(b, from, LANES);
    for (int i = 0; i < LANES; i++)
        a[i] = lighter ? MAX(a[i], b[i]) : MIN(a[i], b[i]);
    memcpy(to, a, LANES);
}

/* Each pixel becomes the lightest of the `length` that start at it, `step` apart. Doubling the
 * span each time takes only log(length) passes. */
static void lighten_from_ahead(uint8_t *p, size_t size, size_t step, int length)
{
    for (int span = 1; span < length; span *= 2) {
        size_t shift = step * MIN(span, length - span), i = 0;
        for (; i + shift + LANES <= size; i += LANES)
            combine_block(p + i, p + i + shift, true);
        for (; i + shift < size; i++)
            p[i] = MAX(p[i], p[i + shift]);
    }
}

/* Each pixel becomes the darkest of the `length` that end at it. */
static void darken_from_behind(uint8_t *p, size_t size, size_t step, int length)
{
    for (int span = 1; span < length; span *= 2) {
        size_t shift = step * MIN(span, length - span), i = size;
        for (; i >= shift + LANES; i -= LANES)
            combine_block(p + i - LANES, p + i - LANES - shift, false);
        for (; i > shift; i--)
            p[i - 1] = MIN(p[i - 1], p[i - 1 - shift]);
    }
}

/* A morphological closing: paints over every dark shape that the window does not fit into. */
static void close_over(const struct image *grey, int window_width, int window_height, uint8_t *out)
{
    const size_t width = grey->width, size = width * grey->height;
    const int across = MIN(window_width, grey->width), down = MIN(window_height, grey->height);
    memcpy(out, grey->pixels, size);
    lighten_from_ahead(out, size, 1, across);
    lighten_from_ahead(out, size, width, down);
    for (int y = 0; y < grey->height; y++) { /* windows that stick out must not count */
        size_t inside = y + down <= grey->height ? width - across + 1 : 0;
        memset(out + y * width + inside, 255, width - inside);
    }
    darken_from_behind(out, size, 1, across);
    darken_from_behind(out, size, width, down);
}

/* The median length of a dark run, which in text is the width of an upright stroke. */
static int stroke_width(const struct image *grey, int threshold)
{
    struct histogram lengths = {0};
    const int unit = 1 + grey->height / 512;
    for (int y = 0; y < grey->height; y += 2) {
        const uint8_t *row = image_row(grey, y);
        for (int x = 0; x < grey->width; x++) {
            int start = x;
            while (x < grey->width && row[x] <= threshold)
                x++;
            if (x > start)
                lengths.counts[MIN((x - start + unit - 1) / unit, 255)]++;
        }
    }
    return unit * histogram_percentile(&lengths, 50);
}

/* Background is what is too thick to be a stroke, or too long. */
static void estimate_paper(const struct image *grey, int stroke, uint8_t *paper, uint8_t *scratch)
{
    const size_t size = (size_t)grey->width * grey->height;
    int side = MAX(4 * stroke, MIN(grey->height * 60 / 100, 32));
    close_over(grey, side, side, paper);
    if (2 * grey->width < 3 * grey->height)
        return;
    close_over(grey, MAX(3 * grey->height, side), 1, scratch);
    size_t i = 0;
    for (; i + LANES <= size; i += LANES)
        combine_block(paper + i, scratch + i, false);
    for (; i < size; i++)
        paper[i] = MIN(paper[i], scratch[i]);
}

/* Depths below the paper. What is no deeper than `floor` is background; `ink` is solid ink. */
struct depths {
    int floor, ink;
};

static int ink_depth(const struct histogram *h, int split)
{
    return histogram_percentile_in(h, MIN(split + 1, 255), 255, 80);
}

/* Whether the two classes are only the halves of one faint grain. */
static bool splits_grain(const struct histogram *h, int split)
{
    int contrast = ink_depth(h, split) - histogram_percentile_in(h, 0, split, 50);
    int grain = histogram_percentile_in(h, 0, split, 90) - histogram_percentile_in(h, 0, split, 10);
    return contrast < FAINT && contrast <= 2 * grain + 2;
}

/* `ink` is 0 if there is none. */
static struct depths classify(const struct image *depth)
{
    struct histogram h = {0};
    histogram_add_image(&h, depth);
    /* Beside a pale outline the true background lies deep. The border shows how deep. */
    int border = MIN(border_median(depth, 0), histogram_percentile(&h, 60));
    int split = histogram_split(&h, border);
    if (splits_grain(&h, split)) { /* a little text may lie deeper than all of it */
        int grain = ink_depth(&h, split);
        if (histogram_peak(&h, MIN_INK_PIXELS) < grain + FAINT)
            return (struct depths){0};
        split = histogram_split(&h, grain + FAINT / 2);
    }
    int ink = ink_depth(&h, split);
    int floor = MAX(border, histogram_percentile_in(&h, 0, split, 70));
    floor += (ink - floor) * 10 / 100;
    return (struct depths){MIN(floor, ink - 1), ink};
}

/* Ink of one colour lies less deep where the paper is dark, so there depth counts for more. */
static void stretch(const struct image *depth, const uint8_t *paper, struct depths d, int ink_grey)
{
    enum { ONE = 1 << 12 };
    const int full = d.ink - d.floor;
    int gains[256];
    for (int level = 0; level < 256; level++) {
        int range = MIN(MAX(level - ink_grey - d.floor, full * 60 / 100), full);
        gains[level] = (int)(255.0F * ONE / (float)MAX(range, 1)) + 1;
    }
    uint8_t *p = depth->pixels;
    for (size_t i = 0, size = (size_t)depth->width * depth->height; i < size; i++) {
        int darkness = MAX(p[i] - d.floor, 0) * gains[paper[i]] / ONE;
        p[i] = 255 - MIN(darkness, 255);
    }
}

int level_background(const struct image *grey, struct error *e)
{
    const size_t size = (size_t)grey->width * grey->height;
    uint8_t *paper = malloc(2 * size), *pixels = grey->pixels;
    if (!paper)
        return fail_no_memory(e);
    struct histogram greys = {0};
    histogram_add_image(&greys, grey);
    int split = histogram_split(&greys, 0);
    estimate_paper(grey, stroke_width(grey, split), paper, paper + size);
    /* What is lighter than the border and most of the picture is an outline or a glow, not paper.
     */
    int lightest = MAX(border_percentile(grey, 0, 80), histogram_percentile(&greys, 50));
    for (size_t i = 0; i < size; i++) {
        paper[i] = MIN(paper[i], lightest);
        pixels[i] = MAX(paper[i] - pixels[i], 0);
    }
    struct depths depths = classify(grey);
    if (depths.ink)
        stretch(grey, paper, depths, histogram_percentile_in(&greys, 0, split, 20));
    else
        image_fill(grey, 255);
    free(paper);
    return 0;
}

void darken_ink(const struct image *grey)
{
    struct histogram h = {0};
    histogram_add_image(&h, grey);
    int ink = histogram_percentile_in(&h, 0, (histogram_percentile(&h, 0) + 3 * 255) / 4, 15);
    if (ink < 16 || ink > PALEST_TEXT)
        return;
    uint8_t greys[256];
    for (int v = 0; v < 256; v++)
        greys[v] = MAX(v - ink, 0) * 255 / (255 - ink);
    for (int y = 0; y < grey->height; y++) {
        uint8_t *row = image_row(grey, y);
        for (int x = 0; x < grey->width; x++)
            row[x] = greys[row[x]];
    }
}

static int darkest_in_row(const struct image *grey, int y)
{
    const uint8_t *row = image_row(grey, y);
    uint8_t lanes[LANES];
    int x = 0, darkest = 255;
    memset(lanes, 255, LANES);
    for (; x + LANES <= grey->width; x += LANES)
        combine_block(lanes, row + x, false);
    for (; x < grey->width; x++)
        darkest = MIN(darkest, row[x]);
    for (int i = 0; i < LANES; i++)
        darkest = MIN(darkest, lanes[i]);
    return darkest;
}

void darken_pale_rows(const struct image *grey)
{
    enum { MIN_ROWS = 7, PALE = 110 };
    for (int y = 0, top = 0, darkest = 255; y < grey->height; y++) {
        int here = darkest_in_row(grey, y);
        darkest = MIN(darkest, here);
        if (here < 255)
            continue;
        if (top > 0 && y - top >= MIN_ROWS && darkest > PALE) {
            struct image rows = image_view(grey, (struct box){0, top, grey->width, y});
            darken_ink(&rows);
        }
        top = y + 1;
        darkest = 255;
    }
}
