#include "image/samples.h"

#include <stdlib.h>

enum {
    ALPHA = 3,
    ALPHA_EDGE = 32, /* the least steps between neighbours that count as edges */
    COLOUR_EDGE = 12,
    HIDDEN_WEIGHT = 16, /* real transparency hides next to nothing */
    FEW_PAIRS = 64,     /* are too few to be called noise */
};

/* Of pairs of neighbouring pixels. */
struct edge_counts {
    size_t pairs, alpha_changes;
    size_t only_in_alpha;
    size_t hidden; /* in the colours, where alpha is zero */
};

static bool is_colour_edge(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) >= COLOUR_EDGE || abs(a[1] - b[1]) >= COLOUR_EDGE ||
           abs(a[2] - b[2]) >= COLOUR_EDGE;
}

static void count_pair(const uint8_t *a, const uint8_t *b, struct edge_counts *n)
{
    n->pairs++;
    n->alpha_changes += a[ALPHA] != b[ALPHA];
    if (abs(a[ALPHA] - b[ALPHA]) >= ALPHA_EDGE)
        n->only_in_alpha += !is_colour_edge(a, b);
    else if (a[ALPHA] == 0 && b[ALPHA] == 0)
        n->hidden += is_colour_edge(a, b);
}

static bool alpha_is_even(const struct image *picture)
{
    int differences = 0;
    for (int y = 0; y < picture->height && !differences; y++)
        for (int x = 0; x < picture->width; x++)
            differences |= image_row(picture, y)[4 * x + ALPHA] ^ picture->pixels[ALPHA];
    return !differences;
}

/* It is alpha if it draws what the colours do not, hides nothing that they do, and is no noise. */
bool samples_need_alpha(const struct image *picture)
{
    if (picture->channels != 4 || alpha_is_even(picture))
        return false;
    struct edge_counts n = {0};
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *p = image_row(picture, y);
        for (int x = 0; x < picture->width; x++, p += 4) {
            if (x > 0)
                count_pair(p, p - 4, &n);
            if (y > 0)
                count_pair(p, p - picture->stride, &n);
        }
    }
    const bool is_noise = n.pairs > FEW_PAIRS && n.alpha_changes > n.pairs - n.pairs / 8;
    return !is_noise && n.only_in_alpha / HIDDEN_WEIGHT >= n.hidden && n.only_in_alpha > 0;
}

static bool is_mask(const struct image *picture)
{
    int bits = 0;
    for (int y = 0; y < picture->height && bits <= 1; y++)
        for (int i = 0; i < picture->width * picture->channels; i++)
            bits |= image_row(picture, y)[i];
    return bits == 1;
}

int samples_widen_mask(struct image *picture, struct box area, struct error *e)
{
    const struct image from = image_view(picture, area);
    struct image wide;
    if (!is_mask(&from))
        return 0;
    if (image_new(&wide, picture->width, picture->height, picture->channels, e) < 0)
        return -1;
    const struct image to = image_view(&wide, area);
    for (int y = 0; y < from.height; y++)
        for (int i = 0; i < from.width * from.channels; i++)
            image_row(&to, y)[i] = 255 * image_row(&from, y)[i];
    wide.padded = picture->padded;
    image_free(picture);
    *picture = wide;
    return 0;
}
