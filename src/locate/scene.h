/* The part of a picture that is being read. The picture itself is never changed. */
#pragma once

#include "image/letters.h"

/* Set `letter` and zero the rest, then open it. */
struct scene {
    struct letter_options letter;
    struct box area; /* in pixels of the picture */
    /* The area, as the locators and the crops see it: opaque, and perhaps a view of the picture.
     * With any rule for the letters but LETTER_AUTO, it is the grey that the rule makes. */
    struct image surface;
};

/* `area` is NULL for the whole picture. It is clipped to the picture, but for in compat. */
int scene_open(struct scene *scene, const struct image *picture, const struct box *area,
               size_t max_pixels, struct error *e);
void scene_close(struct scene *scene);
