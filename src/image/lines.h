/* From a picture to the lines of text in it, each dark on white and ready for resize.h. */
#pragma once

#include "image/letters.h"

enum layout {
    LAYOUT_AUTO,     /* finds the lines, and gives each an even margin */
    LAYOUT_LINE,     /* one line, as framed */
    LAYOUT_UPSTREAM, /* splits at blank rows, as upstream's multi-line `ocr` does */
};

struct line_options {
    const struct box *area; /* NULL for the whole picture */
    struct letter_options letter;
    enum layout layout;
    size_t max_pixels; /* for an area in compat, which is not clipped */
    size_t max_lines;
    bool roomy;    /* leave more paper around found lines, as upstream's networks expect */
    bool reversed; /* for a second try, after `doubtful` */
};

/* Boxes are in pixels of the picture. */
struct line {
    struct image grey;
    struct box frame; /* what `grey` shows, perhaps at another scale; a margin may stick out */
    struct box box;   /* where to report the line: inside the area */
};

/* In reading order. Start from {0}. */
struct lines {
    struct line *items;
    size_t count;
    bool doubtful; /* LETTER_AUTO may have taken an outline or the background for the text */
};

/* Outside compat, the area is clipped to the picture, and a blank has no lines. `out` does not
 * refer to the picture. Fails with BAD_AREA, TOO_LARGE or NO_MEMORY, and then leaves `out` empty.
 */
int lines_cut(const struct image *picture, const struct line_options *o, struct lines *out,
              struct error *e);
void lines_free(struct lines *lines);
