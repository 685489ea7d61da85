/* From a detector's map of bands to runs of text. */
#pragma once

#include "locate/runs.h"

/* The map has a cell for each square of this many pixels. */
enum { BAND_CELL = 2 };

/* Three grey pictures of one size. */
struct band_map {
    struct image doubt;        /* 255 minus the chance of lying in the middle band of a run */
    struct image height;       /* that run's, from band_height_code */
    struct image column_doubt; /* the same as `doubt`, for a run that goes downwards */
};

/* Of the detector's two outputs for a cell. */
uint8_t band_doubt_code(float logit);
uint8_t band_height_code(float log_height);

/* Adds a run for each band, with the map's pixels multiplied by `scale`. */
int bands_to_runs(const struct band_map *map, double scale, struct runs *runs, struct error *e);
/* Makes one run of pieces that have one thickness and are less than `gap` of it apart. */
void runs_join(struct runs *runs, double gap);
