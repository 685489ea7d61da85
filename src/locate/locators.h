/* The first stage: from a scene to regions, in reading order. Any locator goes with any model. */
#pragma once

#include "base/stop.h"
#include "locate/regions.h"
#include "locate/scene.h"
#include "model/model.h"
#include "nn/exec/runner.h"

/* The area as one line, as it is framed. Outside compat, a blank has none. */
int locate_whole(const struct scene *scene, struct regions *out, struct error *e);
/* The area as one line, without its plain margins. Returns 1, and no region, if it may hold several
 * lines; a blank gives 0 and none. */
int locate_trimmed(const struct scene *scene, struct regions *out, struct error *e);
/* The runs of text that a detector of either kind finds. */
int locate_runs(const struct scene *scene, const struct model *detector, struct runner *runner,
                const struct stop *stop, struct regions *out, struct error *e);
