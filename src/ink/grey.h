/* From colour to the one shade that best shows text. */
#pragma once

#include "image/image.h"

enum grey_rule {
    GREY_CONTRAST, /* the brightness, unless the main axis of colour shows far more */
    GREY_DISTANCE, /* from the colour of the border: for words of several colours */
};

/* Makes `grey` from an opaque picture. The text may come out light or dark. */
int grey_of(const struct image *picture, enum grey_rule rule, struct image *grey, struct error *e);
