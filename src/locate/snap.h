/* Fits a detector's rough box to the ink, where the paper is plain. It then holds the whole of its
 * first and last characters, and is the same wherever on the screen the text stands. */
#pragma once

#include "locate/runs.h"

/* Adds the run, or its parts if upright rules cross it. One outside the picture adds nothing. */
int snap_run(const struct image *picture, struct run run, struct runs *out, struct error *e);
