/* Files to pictures: PNG, JPEG, BMP, GIF (its first frame) and WebP, told apart by their bytes. */
#pragma once

#include "image/image.h"

/* Gives the upright picture. The size is checked against `max_pixels` before anything is decoded.
 * If `wanted` is not NULL, pixels outside that box may be left unset, which saves time; the whole
 * file is still checked. Fails with BAD_IMAGE, UNSUPPORTED_IMAGE, TOO_LARGE or NO_MEMORY. */
int image_decode(const void *bytes, size_t size, size_t max_pixels, const struct box *wanted,
                 struct image *out, struct error *e);

/* Takes bytes as rows of grey, RGB or RGBA without a copy: they must outlive `out`. */
int image_from_pixels(const void *bytes, size_t size, int width, int height, int channels,
                      size_t max_pixels, struct image *out, struct error *e);
/* Whether the bytes start as a picture file does, of a format that is read or not. */
bool image_is_file(const void *bytes, size_t size);
