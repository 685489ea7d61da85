/* Cameras store a picture as the sensor saw it, and note in EXIF how to turn it. */
#pragma once

#include "image/image.h"

enum { EXIF_UPRIGHT = 1 };

/* 1 to 8; EXIF_UPRIGHT if the block names none or is damaged. */
int exif_orientation(const uint8_t *exif, size_t size);
/* Replaces the image, unless it is upright already. */
int exif_turn_upright(struct image *image, int orientation, struct error *e);
