/* Tells text from background: any picture becomes grey, with dark letters on white. */
#pragma once

#include "image/image.h"

enum letter_mode {
    LETTER_AUTO,    /* works the colours out from the picture */
    LETTER_NONE,    /* plain grey */
    LETTER_COLOUR,  /* the distance from `colour` */
    LETTER_WHITISH, /* the distance from white, with colour counting against a pixel */
};

struct letter_options {
    enum letter_mode mode;
    uint8_t colour[3];
    int threshold; /* the distance that becomes pure background; 1 or more */
    bool luma;     /* distance in brightness alone */
    bool compat;   /* as upstream: alpha is dropped, and outside the picture all is black */
};

/* Makes `grey` from an area of the picture, by a fixed rule; LETTER_AUTO gives plain grey. */
int letters_extract(const struct image *picture, struct box area, const struct letter_options *o,
                    struct image *grey, struct error *e);
