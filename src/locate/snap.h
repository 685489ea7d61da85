/* Fits a detector's rough box to the ink, where the paper is plain. It then holds the whole of its
 * first and last characters, and is the same wherever on the screen the text stands. */
#pragma once

#include "base/stop.h"
#include "locate/runs.h"

/* Adds each run, or its parts if upright rules cross it; and large figures beside it that no run
 * holds. One outside the picture adds nothing. */
int snap_runs(const struct image *picture, const struct runs *rough, const struct stop *stop,
              struct runs *out, struct error *e);
