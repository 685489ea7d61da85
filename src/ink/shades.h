/* From colour to the one shade that best shows text. Alpha is ignored. */
#pragma once

#include "image/image.h"

struct colour {
    int rgb[3];
};

static inline struct colour colour_at(const struct image *picture, int x, int y)
{
    const uint8_t *p = image_row(picture, y) + x * picture->channels;
    int next = picture->channels >= 3;
    return (struct colour){{p[0], p[next], p[next + next]}};
}

/* The largest difference in any channel. */
static inline int colour_distance(struct colour a, struct colour b)
{
    int r = a.rgb[0] - b.rgb[0], g = a.rgb[1] - b.rgb[1], bl = a.rgb[2] - b.rgb[2];
    r = MAX(r, -r);
    g = MAX(g, -g);
    bl = MAX(bl, -bl);
    return MAX(MAX(r, g), bl);
}

struct colour border_colour(const struct image *picture);

/* Whether text is the light or the dark part of a picture is sometimes a close call. */
struct polarity {
    bool reversed; /* in: take the less likely side */
    bool doubtful; /* out: set if that might be right */
};

/* Fills `grey`, which has the picture's size and no gaps between rows, with the text dark. */
int shade_text_dark(const struct image *picture, struct colour paper, struct polarity *polarity,
                    const struct image *grey, struct error *e);
