#pragma once

#include "image/image.h"

/* Makes the background of dark text white, however it varies, and the text black. `grey` must have
 * no gaps between its rows. */
int level_background(const struct image *grey, struct error *e);
