/* For the models that know only black text on white. Each works in place, on one line in grey. */
#pragma once

#include "image/image.h"

/* Inverts it if the text seems to be the light part; with `reversed`, if it does not. */
void make_text_dark(const struct image *grey, bool reversed);
/* Makes dark text black, and its background white. */
void level_ink(const struct image *grey);
