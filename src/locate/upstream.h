/* The lines of a page, as upstream's multi-line `ocr` finds them: between blank rows. */
#pragma once

#include "image/image.h"

/* Upstream's grey of the page, inverted if it is mostly dark. */
int upstream_page_grey(const struct image *page, struct image *grey, struct error *e);
/* Moves `line`, which starts as {0}, to the next line; false past the last. A page without lines
 * is one itself. */
bool upstream_next_line(const struct image *grey, struct box *line);
