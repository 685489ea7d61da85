/* Scales a picture for a detector, a window at a time. */
#pragma once

#include "image/image.h"

/* The part `window` of the picture as it would be at `width` by `height`: linear when it is
 * enlarged, and averaged when it is shrunk. At its own size, `out` is a view. */
int dbnet_scale(const struct image *picture, int width, int height, struct box window,
                struct image *out, struct error *e);
