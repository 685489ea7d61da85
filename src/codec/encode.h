#pragma once

#include "base/buffer.h"
#include "image/image.h"

/* Appends the image to `out` as a PNG file. */
int image_encode_png(const struct image *image, struct buffer *out, struct error *e);
