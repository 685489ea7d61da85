#include "crop/warp.h"

#include <string.h>

enum { TAPS = 4, MAX_CHANNELS = 4 };
/* A run may stick out of its picture, but not cover this many times its area, or a square's of
 * this side. */
enum { MAX_COVER = 16, SMALL_SIDE = 64 };

struct cubic {
    int index[TAPS];
    float weight[TAPS];
};

/* Catmull-Rom, which keeps small type sharper than a linear blend does. */
static struct cubic cubic_at(double place, int size)
{
    place = place > 0.5 ? MIN(place - 0.5, size - 1) : 0;
    const int whole = (int)place;
    const float t = (float)(place - whole), s = 1 - t;
    struct cubic cubic = {.weight = {-0.5F * t * s * s, s + t * s * (1 - 1.5F * t),
                                     t + t * s * (1 - 1.5F * s), -0.5F * t * t * s}};
    for (int i = 0; i < TAPS; i++)
        cubic.index[i] = MIN(MAX(whole - 1 + i, 0), size - 1);
    return cubic;
}

void warp_sample(const struct image *picture, double x, double y, uint8_t *out)
{
    const struct cubic across = cubic_at(x, picture->width), down = cubic_at(y, picture->height);
    if (across.weight[1] == 1 && down.weight[1] == 1) { /* as after a quarter turn */
        memcpy(out, image_row(picture, down.index[1]) + (size_t)across.index[1] * picture->channels,
               picture->channels);
        return;
    }
    float sums[MAX_CHANNELS] = {0};
    for (int j = 0; j < TAPS; j++) {
        const uint8_t *row = image_row(picture, down.index[j]);
        for (int i = 0; i < TAPS; i++) {
            const uint8_t *pixel = row + (size_t)across.index[i] * picture->channels;
            const float weight = down.weight[j] * across.weight[i];
            for (int c = 0; c < picture->channels; c++)
                sums[c] += weight * (float)pixel[c];
        }
    }
    for (int c = 0; c < picture->channels; c++)
        out[c] = (uint8_t)MIN(MAX(sums[c] + 0.5F, 0), 255);
}

int warp_run(const struct image *picture, const struct run *run, struct image *out, struct error *e)
{
    const double width = fmax(1, round(run->length)), height = fmax(1, round(run->thickness));
    const double area = (double)MAX(picture->width, SMALL_SIDE) * MAX(picture->height, SMALL_SIDE);
    if (!(width * height <= MAX_COVER * area) || fmax(width, height) > IMAGE_MAX_SIDE)
        return fail(e, ERR_BAD_AREA, "a run of text is far larger than its picture");
    if (image_new(out, (int)width, (int)height, picture->channels, e) < 0)
        return -1;
    out->padded = picture->padded;
    for (int y = 0; y < out->height; y++) {
        uint8_t *to = image_row(out, y);
        for (int x = 0; x < out->width; x++, to += out->channels) {
            const struct corner from = run_point(run, x + 0.5 - width / 2, y + 0.5 - height / 2);
            warp_sample(picture, from.x, from.y, to);
        }
    }
    return 0;
}
