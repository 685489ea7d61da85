/* From a run to what a recogniser takes, as its spec says. */
#pragma once

#include "crop/cuts.h"
#include "image/letters.h"
#include "image/run.h"
#include "ink/grey.h"
#include "model/spec.h"

/* One of the ways to crop a run. */
struct look {
    struct margins margins; /* to add, if the run is tight */
    int width_percent;      /* against the natural shape */
    enum grey_rule grey;
    bool extends;  /* margins that the picture has no room for are added in plain colour */
    bool reversed; /* for a model of dark text: the less likely of light and dark is the text */
    bool stacked;  /* the run goes downwards, and its characters stand upright */
    bool evened;   /* small words are enlarged to suit the figures beside them */
};

/* Start from {0}. */
struct crop {
    struct image pixels; /* a level line, in grey or RGB; none if there was nothing to even */
    /* What they show, from the run's middle on: a length, or pieces. */
    double start, length;
    struct cuts cuts;
};

/* The run with its margins. It may stick out of the picture. */
struct run crop_frame(const struct run *run, struct margins margins);
/* Looks at no pixel further than CROP_REACH outside the frame. Free the crop even if it fails. */
enum { CROP_REACH = 2 };
int crop_make(const struct image *picture, enum letter_mode letter, const struct run *run,
              const struct model_spec *spec, struct look look, struct crop *out, struct error *e);
/* How far along the run, from its middle, lies what stands at this share of the line's width. */
double crop_place(const struct crop *crop, double share);
void crop_free(struct crop *crop);

/* Scales and normalises a line: for each of the model's channels, `height` rows of `columns`. */
void crop_to_tensor(const struct image *line, const struct model_spec *spec, int columns,
                    float *out);
