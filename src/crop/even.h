/* Enlarges the small words around a large figure, as in "26 lives". Scaled to the figure's height,
 * their letters are too narrow for a recogniser's frames. */
#pragma once

#include "crop/cuts.h"
#include "image/image.h"

/* `out` gets no pixels if the line has no such words, or lies on artwork. */
int line_evened(const struct image *line, struct image *out, struct cuts *cuts, struct error *e);
