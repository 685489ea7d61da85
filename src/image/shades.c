#include "image/shades.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/histogram.h"

enum { SAME_COLOUR = 8 };

/* A direction in RGB. */
struct axis {
    float rgb[3];
};

struct colour border_colour(const struct image *picture)
{
    struct colour colour;
    for (int c = 0; c < 3; c++)
        colour.rgb[c] = c && picture->channels < 3 ? colour.rgb[0] : border_median(picture, c);
    return colour;
}

/* Statistics need only some rows of a large picture; no line of text fits between them. */
static int row_step(const struct image *picture)
{
    return picture->height < 16 ? 1 : picture->height < 256 ? 2 : 4;
}

static struct axis normalised(struct axis a)
{
    float size = fabsf(a.rgb[0]) + fabsf(a.rgb[1]) + fabsf(a.rgb[2]);
    for (int c = 0; c < 3; c++)
        a.rgb[c] = size > 0 ? a.rgb[c] / size : 1.0F / 3;
    return a;
}

/* The direction in which near pixels differ most. Smooth gradients have little say in it, and it
 * shows text on a background that is just as bright. */
static struct axis edge_axis(const struct image *picture)
{
    int64_t rr = 0, gg = 0, bb = 0, rg = 0, rb = 0, gb = 0;
    for (int y = 0, step = row_step(picture); y < picture->height; y += step) {
        const uint8_t *p = image_row(picture, y), *q = p + 2 * picture->channels;
        for (int x = 2; x < picture->width; x++, p += picture->channels, q += picture->channels) {
            int r = p[0] - q[0], g = p[1] - q[1], b = p[2] - q[2];
            rr += r * r, gg += g * g, bb += b * b;
            rg += r * g, rb += r * b, gb += g * b;
        }
    }
    const float m[3][3] = {{rr, rg, rb}, {rg, gg, gb}, {rb, gb, bb}};
    struct axis a = {{0}};
    a.rgb[rr > gg && rr > bb ? 0 : gg >= bb ? 1 : 2] = 1;
    for (int round = 0; round < 8; round++) { /* power iteration */
        struct axis next;
        for (int c = 0; c < 3; c++)
            next.rgb[c] = m[c][0] * a.rgb[0] + m[c][1] * a.rgb[1] + m[c][2] * a.rgb[2];
        a = normalised(next);
    }
    return a;
}

static void project(const struct image *picture, struct axis axis, const struct image *grey)
{
    enum { ONE = 1 << 16 };
    int weights[3], offset = ONE / 2;
    for (int c = 0; c < 3; c++) {
        weights[c] = (int)(axis.rgb[c] * ONE);
        offset -= 255 * MIN(weights[c], 0);
    }
    const struct image from = *picture;
    for (int y = 0; y < from.height; y++) {
        uint8_t *out = image_row(grey, y);
        for (int x = 0; x < from.width; x++) {
            const struct colour p = colour_at(&from, x, y);
            out[x] =
                (p.rgb[0] * weights[0] + p.rgb[1] * weights[1] + p.rgb[2] * weights[2] + offset) >>
                16;
        }
    }
}

/* How much of the picture stands above the border's level, and is also fenced in by darker pixels
 * to its left, right, top and bottom. `flip` is 255 to ask the same of the negative. */
static double enclosed_light(const struct image *grey, int border, uint8_t flip, uint8_t *scratch)
{
    const size_t width = grey->width, size = width * grey->height;
    uint8_t *fence = scratch, *above = scratch + size; /* the darkest below; the darkest above */
    const uint8_t *pixels = grey->pixels;
    for (size_t i = size; i-- > 0;)
        fence[i] = MIN(pixels[i] ^ flip, i + width < size ? fence[i + width] : 255);
    memset(above, 255, width);
    border ^= flip;
    double total = 0;
    for (; fence < above; fence += width, pixels += width) {
        int darkest = 255;
        for (size_t x = width; x-- > 0;) {
            darkest = MIN(darkest, pixels[x] ^ flip);
            fence[x] = MAX(fence[x], darkest);
        }
        int64_t sum = 0;
        darkest = 255;
        for (size_t x = 0; x < width; x++) {
            int v = pixels[x] ^ flip;
            darkest = MIN(darkest, v);
            above[x] = MIN(above[x], v);
            int rise = v - MAX(MAX(fence[x], above[x]), darkest);
            sum += rise * rise * MAX(v - border, 0);
        }
        total += (double)sum;
    }
    return total;
}

static int find_if_light(const struct image *grey, struct polarity *polarity, bool *light,
                         struct error *e)
{
    uint8_t *scratch = malloc((size_t)grey->width * (grey->height + 1));
    if (!scratch)
        return fail_no_memory(e);
    int border = border_median(grey, 0);
    double for_light = enclosed_light(grey, border, 0, scratch);
    double for_dark = enclosed_light(grey, border, 255, scratch);
    free(scratch);
    if (for_light + for_dark == 0) { /* every stroke touches the border */
        struct histogram h = {0};
        histogram_add_image(&h, grey);
        for_light = histogram_peak(&h, 0) - border;
        for_dark = border - histogram_percentile(&h, 1);
    }
    bool doubtful = 12 * MIN(for_light, for_dark) > MAX(for_light, for_dark);
    polarity->doubtful |= doubtful;
    *light = (for_light > for_dark) != (doubtful && polarity->reversed);
    return 0;
}

static bool is_mostly(const struct image *picture, struct colour colour)
{
    size_t same = 0, count = 0;
    for (int y = 0, step = row_step(picture); y < picture->height; y += step)
        for (int x = 0; x < picture->width; x += step, count++)
            same += colour_distance(colour_at(picture, x, y), colour) <= SAME_COLOUR;
    return 100 * same > 60 * count;
}

/* On plain paper, text of any colour shows by its distance from the paper. Each channel counts only
 * in the text's direction, which leaves shadows out. */
static void shade_by_distance(const struct image *picture, struct colour paper,
                              struct axis to_paper, const struct image *grey)
{
    const struct image from = *picture;
    int squares[3][256];
    for (int c = 0; c < 3; c++) {
        for (int v = 0; v < 256; v++) {
            int away = to_paper.rgb[c] > 0 ? paper.rgb[c] - v : v - paper.rgb[c];
            squares[c][v] = away > 0 ? away * away : 0;
        }
    }
    for (int y = 0; y < from.height; y++) {
        uint8_t *out = image_row(grey, y);
        for (int x = 0; x < from.width; x++) {
            const struct colour p = colour_at(&from, x, y);
            unsigned sum = squares[0][p.rgb[0]] + squares[1][p.rgb[1]] + squares[2][p.rgb[2]];
            out[x] = 255 - (int)sqrtf((float)sum * (1.0F / 3));
        }
    }
}

int shade_text_dark(const struct image *picture, struct colour paper, struct polarity *polarity,
                    const struct image *grey, struct error *e)
{
    bool coloured = picture->channels >= 3, light;
    struct axis axis = coloured ? edge_axis(picture) : (struct axis){{1}};
    project(picture, axis, grey);
    if (find_if_light(grey, polarity, &light, e) < 0)
        return -1;
    for (int c = 0; c < 3 && light; c++)
        axis.rgb[c] = -axis.rgb[c];
    if (coloured && is_mostly(picture, paper))
        shade_by_distance(picture, paper, axis, grey);
    else if (light)
        project(picture, axis, grey);
    return 0;
}
