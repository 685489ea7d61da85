/* The first stage: from a scene to regions. Any locator goes with any model. */
#pragma once

#include "locate/regions.h"
#include "locate/scene.h"

/* The area as one line, as it is framed. Outside compat, a blank has none. */
int locate_whole(struct scene *scene, struct regions *out, struct error *e);
/* Rows of horizontal text, from the blobs of the scene's ink, which it cleans. */
int locate_rows(struct scene *scene, struct regions *out, struct error *e);
/* Splits at blank rows, as upstream's multi-line `ocr` does. It inverts ink that is mostly dark. */
int locate_as_upstream(struct scene *scene, struct regions *out, struct error *e);
