#include "ink/grey.h"

#include <stdlib.h>

#include "ink/histogram.h"

enum {
    COLOUR_ADVANTAGE = 2, /* the variance that a colour needs, against the brightness's */
    SAMPLED_ROWS = 16,    /* enough for the statistics of any picture */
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

static inline uint8_t gap_of(uint8_t a, uint8_t b)
{
    return MAX(a, b) - MIN(a, b);
}

/* `next` is from one colour to the next: 1, or 0 in a grey picture. */
static inline uint8_t likeness(const uint8_t *p, int next, const uint8_t paper[3])
{
    const uint8_t red = gap_of(p[0], paper[0]), green = gap_of(p[next], paper[1]);
    const uint8_t blue = gap_of(p[2 * next], paper[2]), most = MAX(red, green);
    return 255 - MAX(most, blue);
}

/* It is quicker to take each byte for a pixel's first, in vectors, and to pick out those that are.
 */
static void liken_row(const uint8_t *row, int width, int step, const uint8_t paper[3], uint8_t *out,
                      size_t out_step)
{
    enum { STRIP = 16, MOST_CHANNELS = 4 };
    const uint8_t own[] = {paper[0], paper[1], paper[2]};
    const int next = step >= 3;
    int x = 0;
    for (uint8_t all[MOST_CHANNELS * STRIP] = {0}; x + STRIP < width; x += STRIP) {
        for (int i = 0; i < step * STRIP; i += STRIP, row += STRIP)
            for (int k = 0; k < STRIP; k++)
                all[i + k] = likeness(row + k, next, own);
#pragma GCC unroll 16
        for (int k = 0; k < STRIP; k++, out += out_step)
            *out = all[k * step];
    }
    for (; x < width; x++, row += step, out += out_step)
        *out = likeness(row, next, own);
}

int grey_by_distance(const struct image *picture, struct box around, bool transposed,
                     struct image *grey, struct error *e)
{
    const int width = picture->width, height = picture->height;
    if (image_new(grey, transposed ? height : width, transposed ? width : height, 1, e) < 0)
        return -1;
    const struct image inner = image_view(picture, around);
    uint8_t paper[3];
    for (int c = 0; c < 3; c++)
        paper[c] = c == 0 || picture->channels >= 3 ? (uint8_t)border_median(&inner, c) : paper[0];
    for (int y = 0; y < height; y++)
        liken_row(image_row(picture, y), width, picture->channels, paper,
                  transposed ? grey->pixels + y : image_row(grey, y),
                  transposed ? grey->stride : 1);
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
