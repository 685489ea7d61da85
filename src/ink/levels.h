#pragma once

#include "image/image.h"

/* Makes the background of dark text white, however it varies, and the text black. `grey` must have
 * no gaps between its rows. */
int level_background(const struct image *grey, struct error *e);
/* Makes the ink of a levelled picture black, if it is all paler. */
void darken_ink(const struct image *grey);
/* The same for each pale line that white rows set apart, such as a grey caption under a title. */
void darken_pale_rows(const struct image *grey);
