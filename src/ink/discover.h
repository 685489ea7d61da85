/* letter=auto: tells text from background with no hint. */
#pragma once

#include "ink/shades.h"

/* Makes `grey`, with the text black on white. A blank comes out all white. */
int discover_letters(const struct image *picture, struct polarity *polarity, struct image *grey,
                     struct error *e);
