/* Lays the characters of a column side by side, upright, so that any recogniser can read them. */
#pragma once

#include "crop/cuts.h"
#include "image/image.h"

/* `ink` holds the text in `column`. The line is `height` high. */
int column_to_line(const struct image *column, struct box ink, int height, struct image *line,
                   struct cuts *cuts, struct error *e);
