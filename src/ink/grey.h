/* From colour to the one shade that best shows text. */
#pragma once

#include "image/image.h"

enum grey_rule {
    GREY_CONTRAST, /* the brightness, unless one colour shows far more */
    GREY_DISTANCE, /* from the colour of the border: for words of several colours */
};

/* Makes `grey` from an opaque picture. The text may come out light or dark. */
int grey_of(const struct image *picture, enum grey_rule rule, struct image *grey, struct error *e);
/* White for the colour that the border of `around` has, and darker for what is further from it. */
int grey_by_distance(const struct image *picture, struct box around, bool transposed,
                     struct image *grey, struct error *e);
