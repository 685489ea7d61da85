/* Where text lies in a picture. */
#pragma once

#include <math.h>

#include "image/image.h"

/* Four corners in pixels of the picture, clockwise from the text's top left. */
struct region {
    struct corner {
        double x, y;
    } corners[4];
};

static inline struct region region_of_box(struct box b)
{
    return (struct region){{{b.x1, b.y1}, {b.x2, b.y1}, {b.x2, b.y2}, {b.x1, b.y2}}};
}

static inline struct box region_bounds(const struct region *region)
{
    struct corner low = region->corners[0], high = low;
    for (const struct corner *c = region->corners + 1; c < region->corners + 4; c++) {
        low = (struct corner){fmin(low.x, c->x), fmin(low.y, c->y)};
        high = (struct corner){fmax(high.x, c->x), fmax(high.y, c->y)};
    }
    return (struct box){(int)floor(low.x), (int)floor(low.y), (int)ceil(high.x), (int)ceil(high.y)};
}
