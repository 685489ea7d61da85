/* Lays the characters of a column side by side, upright, so that any recogniser can read them. */
#pragma once

#include "image/image.h"

/* Where a column was cut. Each piece is equally wide in the line. */
struct column_cuts {
    int *rows; /* of the column: one more than there are pieces; free it */
    int pieces;
    int margin; /* columns of the line, before the first and after the last */
};

/* `ink` holds the text in `column`. The line is `height` high. */
int column_to_line(const struct image *column, struct box ink, int height, struct image *line,
                   struct column_cuts *cuts, struct error *e);
