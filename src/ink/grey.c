#include "ink/grey.h"

#include <math.h>
#include <stdlib.h>

#include "ink/histogram.h"

enum {
    COLOUR_ADVANTAGE = 2, /* the variance that an axis needs, against the brightness's */
    AXIS_ROUNDS = 8,      /* of power iteration */
    SAMPLED_ROWS = 32,    /* enough for the statistics of any picture */
    WEIGHT_ONE = 1 << 16,
};

struct axis {
    double rgb[3];
};

struct covariance {
    struct axis rows[3];
};

static struct covariance covariance_of(const struct image *picture)
{
    int64_t count = 0, sums[3] = {0}, products[3][3] = {{0}};
    for (int y = 0; y < picture->height; y += 1 + picture->height / SAMPLED_ROWS) {
        const uint8_t *p = image_row(picture, y);
        for (int x = 0; x < picture->width; x++, p += picture->channels, count++) {
            const int r = p[0], g = p[1], b = p[2];
            sums[0] += r, sums[1] += g, sums[2] += b;
            products[0][0] += r * r, products[0][1] += r * g, products[0][2] += r * b;
            products[1][1] += g * g, products[1][2] += g * b, products[2][2] += b * b;
        }
    }
    struct covariance m;
    for (int c = 0; c < 3; c++)
        for (int d = 0; d < 3; d++)
            m.rows[c].rgb[d] = (double)products[MIN(c, d)][MAX(c, d)] -
                               (double)sums[c] * (double)sums[d] / (double)MAX(count, 1);
    return m;
}

static double dot(struct axis a, struct axis b)
{
    return a.rgb[0] * b.rgb[0] + a.rgb[1] * b.rgb[1] + a.rgb[2] * b.rgb[2];
}

static struct axis times(const struct covariance *m, struct axis a)
{
    return (struct axis){{dot(m->rows[0], a), dot(m->rows[1], a), dot(m->rows[2], a)}};
}

/* Scaled so that any colour's projection fits a byte. */
static struct axis normalised(struct axis a)
{
    double size = fabs(a.rgb[0]) + fabs(a.rgb[1]) + fabs(a.rgb[2]);
    for (int c = 0; c < 3; c++)
        a.rgb[c] = size > 0 ? a.rgb[c] / size : 1.0 / 3;
    return a;
}

static double variance_along(const struct covariance *m, struct axis a)
{
    return dot(a, times(m, a)) / dot(a, a);
}

static struct axis best_axis(const struct image *picture)
{
    const struct covariance m = covariance_of(picture);
    const struct axis brightness = normalised((struct axis){{1, 1, 1}});
    int widest = 0;
    for (int c = 1; c < 3; c++)
        widest = m.rows[c].rgb[c] > m.rows[widest].rgb[widest] ? c : widest;
    struct axis main = normalised(m.rows[widest]);
    for (int round = 0; round < AXIS_ROUNDS; round++)
        main = normalised(times(&m, main));
    bool shows_more = variance_along(&m, main) > COLOUR_ADVANTAGE * variance_along(&m, brightness);
    return shows_more ? main : brightness;
}

static void project(const struct image *picture, struct axis axis, const struct image *grey)
{
    const int width = picture->width, step = picture->channels, next = step >= 3;
    int weights[3], offset = WEIGHT_ONE / 2;
    for (int c = 0; c < 3; c++) {
        weights[c] = (int)(axis.rgb[c] * WEIGHT_ONE);
        offset -= 255 * MIN(weights[c], 0);
    }
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *p = image_row(picture, y);
        uint8_t *restrict out = image_row(grey, y);
        for (int x = 0; x < width; x++, p += step)
            out[x] =
                (p[0] * weights[0] + p[next] * weights[1] + p[2 * next] * weights[2] + offset) /
                WEIGHT_ONE;
    }
}

static void measure_distance(const struct image *picture, const struct image *grey)
{
    const int step = picture->channels, colours = step >= 3 ? 3 : 1;
    image_fill(grey, 255);
    for (int c = 0; c < colours; c++) {
        const int paper = border_median(picture, c);
        for (int y = 0; y < picture->height; y++) {
            const uint8_t *p = image_row(picture, y) + c;
            uint8_t *out = image_row(grey, y);
            for (int x = 0; x < picture->width; x++, p += step)
                out[x] = MIN(out[x], 255 - abs(*p - paper));
        }
    }
}

int grey_of(const struct image *picture, enum grey_rule rule, struct image *grey, struct error *e)
{
    if (image_new(grey, picture->width, picture->height, 1, e) < 0)
        return -1;
    if (rule == GREY_DISTANCE)
        measure_distance(picture, grey);
    else if (picture->channels == 1)
        image_copy(grey, picture);
    else
        project(picture, picture->channels < 3 ? (struct axis){{1}} : best_axis(picture), grey);
    return 0;
}
