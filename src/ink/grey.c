#include "ink/grey.h"

#include <stdlib.h>

#include "ink/histogram.h"

enum {
    COLOUR_ADVANTAGE = 2, /* the variance that a colour needs, against the brightness's */
    SAMPLED_ROWS = 32,    /* enough for the statistics of any picture */
    BRIGHTNESS = 3,       /* after red, green and blue */
};

/* Red on green may have one brightness throughout. */
static int best_channel(const struct image *picture)
{
    int64_t count = 0, sums[4] = {0}, squares[4] = {0};
    for (int y = 0; y < picture->height; y += 1 + picture->height / SAMPLED_ROWS) {
        const uint8_t *p = image_row(picture, y);
        for (int x = 0; x < picture->width; x++, p += picture->channels, count++) {
            const int values[4] = {p[0], p[1], p[2], p[0] + p[1] + p[2]};
            for (int c = 0; c < 4; c++) {
                sums[c] += values[c];
                squares[c] += values[c] * values[c];
            }
        }
    }
    double spread[4];
    for (int c = 0; c < 4; c++)
        spread[c] = (double)squares[c] - (double)sums[c] * (double)sums[c] / (double)MAX(count, 1);
    spread[BRIGHTNESS] *= COLOUR_ADVANTAGE / 3.0;
    int best = BRIGHTNESS;
    for (int c = 0; c < 3; c++)
        best = spread[c] > spread[best] ? c : best;
    return best;
}

static void project(const struct image *picture, int channel, const struct image *grey)
{
    const int width = picture->width, step = picture->channels;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *p = image_row(picture, y);
        uint8_t *restrict out = image_row(grey, y);
        for (int x = 0; x < width; x++, p += step)
            out[x] = channel == BRIGHTNESS ? (uint8_t)((p[0] + p[1] + p[2] + 1U) / 3) : p[channel];
    }
}

int grey_by_distance(const struct image *picture, struct box around, bool transposed,
                     struct image *grey, struct error *e)
{
    const int width = picture->width, height = picture->height, step = picture->channels;
    const int next = step >= 3;
    if (image_new(grey, transposed ? height : width, transposed ? width : height, 1, e) < 0)
        return -1;
    const struct image inner = image_view(picture, around);
    const int red = border_median(&inner, 0), green = next ? border_median(&inner, 1) : red;
    const int blue = next ? border_median(&inner, 2) : red;
    const size_t out_step = transposed ? grey->stride : 1;
    for (int y = 0; y < height; y++) {
        const uint8_t *p = image_row(picture, y);
        uint8_t *restrict out = transposed ? grey->pixels + y : image_row(grey, y);
        for (int x = 0; x < width; x++, p += step, out += out_step)
            *out = 255 - MAX(MAX(abs(p[0] - red), abs(p[next] - green)), abs(p[2 * next] - blue));
    }
    return 0;
}

int grey_of(const struct image *picture, enum grey_rule rule, struct image *grey, struct error *e)
{
    if (rule == GREY_DISTANCE)
        return grey_by_distance(picture, image_box(picture), false, grey, e);
    if (image_new(grey, picture->width, picture->height, 1, e) < 0)
        return -1;
    project(picture, picture->channels < 3 ? 0 : best_channel(picture), grey);
    return 0;
}
