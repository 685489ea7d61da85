#include "ink/blank.h"

#include <stdlib.h>

enum {
    MIN_HEIGHT = 4,
    MIN_WIDTH = 3,
    MIN_BEND = 12,        /* less is banding or dither; a stroke bends by twice its contrast */
    OUTLIERS = 3,         /* pixels */
    REACH = 3,            /* pixels, over which a bend is measured */
    SIDE_PER_REACH = 256, /* the edges of large letters may be soft, so the reach grows */
};

/* A gradient has steps, but no bends. */
static bool bends(const struct image *grey, int dx, int dy)
{
    const int length = dx ? grey->width : grey->height;
    const int reach =
        MIN(REACH + MIN(grey->width, grey->height) / SIDE_PER_REACH, (length - 1) / 2);
    const ptrdiff_t far = (dx + dy * (ptrdiff_t)grey->stride) * reach;
    int count = 0;
    for (int y = dy * reach; y < grey->height - dy * reach && count <= OUTLIERS; y++) {
        const uint8_t *row = image_row(grey, y);
        for (int x = dx * reach; x < grey->width - dx * reach; x++)
            count += abs(row[x + far] + row[x - far] - 2 * row[x]) >= MIN_BEND;
    }
    return count > OUTLIERS;
}

bool is_blank(const struct image *grey)
{
    return grey->height < MIN_HEIGHT || grey->width < MIN_WIDTH ||
           !(bends(grey, 1, 0) || bends(grey, 0, 1));
}
