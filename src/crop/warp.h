/* Cuts a slanted or turned region out of a picture, so that its text lies level. */
#pragma once

#include "image/region.h"

/* A perspective transform takes the region's corners, in pixels of the picture, to those of `out`,
 * which is as large as the region's longer sides. Past the picture, its edges are repeated. */
int warp_region(const struct image *picture, const struct region *region, struct image *out,
                struct error *e);
