/* Draws one line of a page the way the networks like to see it. */
#pragma once

#include "ink/bands.h"

/* Makes `out` from a frame around the line: black on white, without its neighbours or clutter. One
 * that slopes is made level, with its ink taking `ink_percent` of the height. */
int draw_line(const struct image *grey, const struct page *page, const struct text_line *line,
              struct box frame, int ink_percent, struct image *out, struct error *e);
/* Makes `out` from a box of `grey` as it is; beyond the edge, its background continues. */
int copy_frame(const struct image *grey, struct box frame, struct image *out, struct error *e);
