/* The part of a picture that is being read. The picture itself is never changed. */
#pragma once

#include "image/letters.h"
#include "ink/bands.h"
#include "ink/shades.h"

/* Set the first three fields and zero the rest, then open it. */
struct scene {
    const struct image *picture;
    struct letter_options letter;
    struct polarity polarity; /* of LETTER_AUTO */

    struct box area;  /* pixels of the picture outside it may be unset */
    struct image ink; /* the area, dark on white, once scene_extract_ink has made it */
    struct page page; /* what locate_rows knows of its regions, in pixels of `ink` */
};

/* `area` is NULL for the whole picture. It is clipped to the picture, but for in compat. */
int scene_open(struct scene *scene, const struct box *area, size_t max_pixels, struct error *e);
/* Does nothing the second time. */
int scene_extract_ink(struct scene *scene, struct error *e);
void scene_close(struct scene *scene);
