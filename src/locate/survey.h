/* Runs a detector of bands over a picture, and over smaller copies of it for the large text. */
#pragma once

#include "base/stop.h"
#include "locate/bands.h"
#include "model/model.h"
#include "nn/exec/runner.h"

/* Each level's sides are those of the one before, divided by the shrinkage. */
enum { SURVEY_LEVELS = 3, SURVEY_SHRINKAGE = 4 };

/* A level that is too small to hold text has no pixels. */
struct band_survey {
    struct band_map levels[SURVEY_LEVELS];
};

struct surveyor {
    const struct model *detector;
    struct runner *runner;
    const struct stop *stop;
    struct cache *cache; /* or NULL; it changes no result */
};

/* The picture is opaque. Free the survey also after a failure. */
int survey_make(const struct image *picture, const struct surveyor *by, struct band_survey *out,
                struct error *e);
void survey_free(struct band_survey *survey);
