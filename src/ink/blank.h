#pragma once

#include "image/image.h"

/* Whether a grey image is too small for a letter, or shows only flat colour and gradients. */
bool is_blank(const struct image *grey);
