#include "image/transparency.h"

#include <stdlib.h>

enum { COLOUR_EDGE = 12 }; /* the least step between neighbours that counts as an edge */

/* The solid pixels of a picture, and their edges. */
struct survey {
    size_t solid, rim, colour_edges; /* the rim is where solid meets see-through */
    size_t rim_sums[3];
    int rows; /* that have a solid pixel */
};

static void alpha_range(const struct image *picture, int *least, int *most)
{
    const int step = picture->channels, end = picture->width * step;
    int low = 255, high = 0;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *row = image_row(picture, y);
        for (int i = step - 1; i < end; i += step) {
            low = MIN(low, row[i]);
            high = MAX(high, row[i]);
        }
    }
    *least = low;
    *most = high;
}

static void compare(const uint8_t *a, const uint8_t *b, int colours, int solid, struct survey *s)
{
    bool a_solid = a[colours] >= solid, b_solid = b[colours] >= solid, differ = false;
    for (int c = 0; c < colours; c++) {
        differ |= abs(a[c] - b[c]) >= COLOUR_EDGE;
        if (a_solid != b_solid)
            s->rim_sums[c] += a_solid ? a[c] : b[c];
    }
    s->rim += a_solid != b_solid;
    s->colour_edges += a_solid && b_solid && differ;
}

static struct survey take_survey(const struct image *picture, int solid)
{
    struct survey s = {0};
    const int step = picture->channels;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *p = image_row(picture, y);
        size_t before = s.solid;
        for (int x = 0; x < picture->width; x++, p += step) {
            s.solid += p[step - 1] >= solid;
            if (x > 0)
                compare(p, p - step, step - 1, solid, &s);
            if (y > 0)
                compare(p, p - picture->stride, step - 1, solid, &s);
        }
        s.rows += s.solid > before;
    }
    return s;
}

/* Whether alpha draws the letters themselves, and not a panel or an outline that holds them. */
static bool alpha_is_text(const struct survey *s)
{
    bool strokes = 5 * s->solid < s->rim * s->rows;
    return s->colour_edges == 0 || (strokes && 3 * s->colour_edges < s->rim);
}

static void copy_alpha(const struct image *picture, const struct image *out)
{
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *alpha = image_row(picture, y) + picture->channels - 1;
        uint8_t *to = image_row(out, y);
        for (int x = 0; x < picture->width; x++)
            to[x] = 255 - alpha[x * picture->channels];
    }
}

/* On a backdrop of the rim's colour, the panel or outline has no edge left. */
static void lay_on_rim_colour(const struct image *picture, const struct survey *s,
                              const struct image *out)
{
    const int colours = out->channels;
    for (int c = 0; c < colours; c++) {
        int backdrop = (int)(s->rim_sums[c] / MAX(s->rim, 1));
        for (int y = 0; y < picture->height; y++) {
            const uint8_t *p = image_row(picture, y);
            uint8_t *to = image_row(out, y) + c;
            for (int x = 0; x < picture->width; x++, p += picture->channels)
                to[x * colours] = (p[c] * p[colours] + backdrop * (255 - p[colours]) + 127) / 255;
        }
    }
}

int make_opaque(const struct image *picture, struct image *out, struct error *e)
{
    int least = 255, most = 255;
    if (image_has_alpha(picture))
        alpha_range(picture, &least, &most);
    int solid = most - most / 10;
    if (most > 0 && least >= solid) {
        *out = image_view(picture, image_box(picture));
        return 0;
    }
    struct survey s = take_survey(picture, solid);
    bool from_alpha = most == 0 || alpha_is_text(&s);
    if (image_new(out, picture->width, picture->height, from_alpha ? 1 : picture->channels - 1, e) <
        0)
        return -1;
    if (from_alpha)
        copy_alpha(picture, out);
    else
        lay_on_rim_colour(picture, &s, out);
    return 0;
}
