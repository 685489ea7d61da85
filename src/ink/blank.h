#pragma once

#include "image/image.h"

/* Whether a grey image is too small for a letter, or shows only flat colour, gradients and noise.
 */
bool is_blank(const struct image *grey);
/* A few dark letters can hide from is_blank in strong noise. This smooths a blank, and tells if
 * any stand out now. */
bool smoothing_reveals_ink(const struct image *grey);
