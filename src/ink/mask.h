/* The ink in and around a square run, laid so that the run goes to the right. */
#pragma once

#include "image/run.h"

struct ink_mask {
    struct image shade; /* white paper, and the darker the further from it; free it */
    int threshold;      /* a darker pixel is ink */
    bool is_plain;      /* the paper around the run is of one colour */
    struct box run;     /* in `shade` */
    struct box window;  /* what it shows of the picture */
    bool is_transposed;
};

/* It reaches so many pixels past the run's ends and past its sides, within the picture. */
int ink_mask_make(const struct image *picture, const struct run *run, int past_ends, int past_sides,
                  struct ink_mask *mask, struct error *e);
/* From a box of the mask to one of the picture. */
struct box ink_mask_place(const struct ink_mask *mask, struct box box);
