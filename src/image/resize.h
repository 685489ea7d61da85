/* Scales a line for the network, exactly as OpenCV's bilinear cv2.resize does. */
#pragma once

#include "image/image.h"

enum { RESIZE_MAX_HEIGHT = 128 };

/* The width that keeps the shape at `height` rows. It may be 0, or huge: check it first. */
size_t resize_width(const struct image *line, int height);
/* Writes one channel as `height` rows of `width` values from 0 to 1. */
void resize_to_floats(const struct image *line, int channel, int width, int height, float *out);
/* The same pixels as bytes, in a new grey image. */
int resize_to_image(const struct image *line, int channel, int width, int height, struct image *out,
                    struct error *e);
/* Makes `out` from the means of square blocks; those at the right and the bottom may be partial. */
int image_shrink(const struct image *image, int factor, struct image *out, struct error *e);
/* Averages blocks of a line that is much taller than `rows`, whose thin strokes the bilinear
 * resize would skip. */
int shrink_tall_line(struct image *line, int rows, struct error *e);
