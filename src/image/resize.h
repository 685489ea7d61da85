/* Scales a grey line for the network, exactly as OpenCV's bilinear cv2.resize does. */
#pragma once

#include "image/image.h"

enum { LINE_HEIGHT = 32 };

/* The width at LINE_HEIGHT rows. It may be 0, or huge: check it before resizing. */
size_t resize_width(const struct image *grey);
/* Writes LINE_HEIGHT rows of `width` values from 0 to 1. */
void resize_to_floats(const struct image *grey, int width, float *out);
/* The same pixels as bytes, in a new image. */
int resize_to_image(const struct image *grey, int width, struct image *out, struct error *e);
