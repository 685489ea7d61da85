#include "image/letters.h"

#include <math.h>
#include <stdlib.h>

/* A pixel's distance from the letters, 0 to 255, and the grey that each distance becomes. */
struct rule {
    enum { BY_GREY, BY_COLOUR, BY_LUMA, BY_WHITENESS } measure;
    int letter[3], letter_luma;
    uint8_t greys[256];
};

/* OpenCV's brightness, which rounds otherwise than Pillow's. */
static int luma(int r, int g, int b)
{
    return (4899 * r + 9617 * g + 1868 * b + 8192) >> 14;
}

static int half_to_even(int n)
{
    return (n + (n >> 1 & 1)) >> 1;
}

static inline int distance(const struct rule *rule, int r, int g, int b)
{
    if (rule->measure == BY_GREY)
        return (19595 * r + 38470 * g + 7471 * b + 32768) >> 16;
    if (rule->measure == BY_LUMA)
        return abs(luma(r, g, b) - rule->letter_luma);
    r -= rule->letter[0];
    g -= rule->letter[1];
    b -= rule->letter[2];
    int most = MAX(MAX(r, g), b), least = MIN(MIN(r, g), b);
    int far = rule->measure == BY_WHITENESS ? 2 * half_to_even(-least) - half_to_even(-most)
                                            : MAX(most, 0) - MIN(least, 0);
    return MIN(far, 255);
}

static void make_rule(const struct letter_options *o, struct rule *rule)
{
    bool whitish = o->mode == LETTER_WHITISH, plain = !whitish && o->mode != LETTER_COLOUR;
    rule->measure = plain ? BY_GREY : whitish ? BY_WHITENESS : o->luma ? BY_LUMA : BY_COLOUR;
    for (int c = 0; c < 3; c++)
        rule->letter[c] = whitish ? 255 : o->colour[c];
    rule->letter_luma = luma(rule->letter[0], rule->letter[1], rule->letter[2]);
    double scale = plain ? 1 : 255.0 / o->threshold;
    for (int v = 0; v < 256; v++) {
        double grey = rule->measure == BY_LUMA ? v * scale : (float)v * (float)scale;
        rule->greys[v] = (uint8_t)rint(MIN(grey, 255));
    }
}

static void apply_rule(const struct rule *rule, const struct image *from, const struct image *to)
{
    const int width = from->width, step = from->channels, green = step < 3 ? 0 : 1,
              blue = 2 * green;
    for (int y = 0; y < from->height; y++) {
        const uint8_t *p = image_row(from, y);
        uint8_t *restrict out = image_row(to, y);
        for (int x = 0; x < width; x++, p += step)
            out[x] = rule->greys[distance(rule, p[0], p[green], p[blue])];
    }
}

/* What cannot be seen is background, whatever its colour. */
static void fade_by_alpha(const struct image *from, const struct image *grey)
{
    for (int y = 0; y < from->height; y++) {
        const uint8_t *alpha = image_row(from, y) + from->channels - 1;
        uint8_t *out = image_row(grey, y);
        for (int x = 0; x < from->width; x++)
            out[x] = 255 - ((255 - out[x]) * alpha[x * from->channels] + 127) / 255;
    }
}

int letters_extract(const struct image *picture, struct box area, const struct letter_options *o,
                    struct image *grey, struct error *e)
{
    if (image_new(grey, box_width(area), box_height(area), 1, e) < 0)
        return -1;
    struct box seen = box_intersection(area, image_box(picture));
    bool sticks_out = box_width(seen) != grey->width || box_height(seen) != grey->height;
    if (o->mode == LETTER_NONE && picture->channels == 1 && !sticks_out) {
        struct image from = image_view(picture, seen);
        image_copy(grey, &from);
        return 0;
    }
    struct rule rule;
    make_rule(o, &rule);
    if (sticks_out)
        image_fill(grey, rule.greys[distance(&rule, 0, 0, 0)]);
    if (box_is_empty(seen))
        return 0;
    struct image from = image_view(picture, seen);
    struct image to = image_view(grey, box_moved(seen, -area.x1, -area.y1));
    apply_rule(&rule, &from, &to);
    if (!o->compat && image_has_alpha(&from))
        fade_by_alpha(&from, &to);
    return 0;
}
