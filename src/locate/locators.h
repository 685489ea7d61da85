/* The first stage: from a scene to runs. Any locator goes with any recogniser. */
#pragma once

#include "locate/runs.h"
#include "locate/scene.h"
#include "locate/survey.h"

enum area_content { AREA_FAILED = -1, AREA_BLANK, AREA_ONE_RUN, AREA_SEVERAL };

/* The area as one run, as it is framed. In compat, even a blank is one. */
enum area_content locate_whole(const struct scene *scene, struct run *run, struct error *e);
/* The area as one run, without its plain margins, unless it may hold several. */
enum area_content locate_trimmed(const struct scene *scene, struct run *run, struct error *e);
/* The runs of text that a detector of either kind finds. */
int locate_runs(const struct scene *scene, const struct surveyor *by, struct runs *out,
                struct error *e);
