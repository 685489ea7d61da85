/* What the samples of a picture mean, where its source does not say. */
#pragma once

#include "image/image.h"

/* Whether the last of four channels is alpha. Screen grabbers leave anything there: zeros, noise,
 * or the coverage of whatever was drawn last. */
bool samples_need_alpha(const struct image *picture);
/* If the samples inside `area` are zeros and ones, as a mask's are, replaces the picture with one
 * that is black and white there. */
int samples_widen_mask(struct image *picture, struct box area, struct error *e);
