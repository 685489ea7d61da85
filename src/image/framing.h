/* Draws one line of a page the way the networks like to see it. */
#pragma once

#include "image/layout.h"

struct framing {
    int ink_percent;    /* of the frame's height */
    int margin_percent; /* of the ink's height, on either side */
};

/* The line's ink with its margin. It may stick out of the page. */
struct box line_frame(const struct text_line *line, struct framing framing);
/* Makes `out` from the frame of the line: black on white, without its neighbours or clutter. */
int draw_line(const struct image *grey, const struct page *page, const struct text_line *line,
              struct framing framing, struct image *out, struct error *e);
/* Makes `out` from a box of `grey` as it is; beyond the edge, its background continues. */
int copy_frame(const struct image *grey, struct box frame, struct image *out, struct error *e);
/* Averages blocks of a tall line, whose thin strokes the bilinear resize would skip. */
int shrink_tall_line(struct image *grey, struct error *e);
