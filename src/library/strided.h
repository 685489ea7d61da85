/* A caller's pixels, however they lie, as an image. */
#pragma once

#include "cnocrd.h"
#include "image/image.h"

struct strided {
    const uint8_t *pixels;
    size_t width, height;
    enum cnocrd_channels channels;
    const ptrdiff_t *strides; /* of rows, pixels and channels; NULL for no gaps */
};

/* Rows of grey, RGB or RGBA give a view. Anything else is copied; if `wanted` is not NULL, only
 * inside that box. */
int strided_open(const struct strided *from, const struct box *wanted, size_t max_pixels,
                 struct image *out, struct error *e);
