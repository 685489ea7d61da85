/* Cuts a slanted or turned run out of a picture, so that its text lies level. */
#pragma once

#include "image/run.h"

/* Past the picture, its edges are repeated. */
int warp_run(const struct image *picture, const struct run *run, struct image *out,
             struct error *e);
