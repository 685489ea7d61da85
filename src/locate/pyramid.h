/* Chooses among the runs that a survey shows at its several sizes, and in its two directions. */
#pragma once

#include "locate/survey.h"

int pyramid_runs(const struct band_survey *survey, struct runs *out, struct error *e);
