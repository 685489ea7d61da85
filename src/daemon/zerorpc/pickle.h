/* Images as ALAS sends them: what numpy's ndarray.dumps() gives for an array of uint8. */
#pragma once

#include "image/image.h"

/* Takes the shapes [H,W] and [H,W,C] with C 1, 3 or 4, in C or Fortran order. An empty array
 * gives an image with a side of 0. Anything else is refused; nothing is executed. */
int pickle_read_image(const void *bytes, size_t size, size_t max_pixels, struct image *out,
                      struct error *e);
