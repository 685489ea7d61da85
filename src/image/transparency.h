#pragma once

#include "image/image.h"

/* Gives an opaque picture in which the text shows, whatever its colour. It is a view of `picture`
 * if that is opaque already. */
int make_opaque(const struct image *picture, struct image *out, struct error *e);
