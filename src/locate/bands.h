/* From a detector's map of bands to runs of text. */
#pragma once

#include "base/buffer.h"
#include "image/image.h"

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

/* The ink of a run, in pixels. */
struct text_run {
    float left, right, middle, height;
    float slope;    /* rows down for each column to the right */
    float sureness; /* the detector's, from 0 to 1 */
};

/* Appends a text_run for each band, with the map's pixels multiplied by `scale`. */
int bands_to_runs(const struct band_map *map, float scale, struct buffer *runs, struct error *e);
/* Makes one run of pieces that have one height and nearly touch. Returns how many are left. */
size_t runs_join(struct text_run *runs, size_t count);
