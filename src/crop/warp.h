/* Cuts a slanted or turned run out of a picture, so that its text lies level. */
#pragma once

#include "image/run.h"

/* The colour at a point, between pixels too. */
void warp_sample(const struct image *picture, double x, double y, uint8_t *out);
/* Past the picture, its edges are repeated. */
int warp_run(const struct image *picture, const struct run *run, struct image *out,
             struct error *e);
