/* From a DBNet's map to runs. The network marks the core of each run of text; the smallest
 * rectangle around a core is grown back to the size of its text. */
#pragma once

#include "locate/runs.h"

enum { DBNET_MIN_SIDE = 3 }; /* of a core, in pixels of the map */

/* A probability as a pixel of the map, in which text is dark. */
static inline uint8_t dbnet_shade(float probability)
{
    return probability > 0 ? (uint8_t)(255.5F - 255 * MIN(probability, 1)) : 255;
}

/* The runs are in pixels of a picture of that size. The work is linear in the map's area. */
int dbnet_boxes(const struct image *map, int width, int height, struct runs *out, struct error *e);
