#pragma once

#include "text/pattern.h"

/* Fills `path` with the most probable path whose text matches the pattern, or with blanks if the
 * frames are too few for any. Time and memory grow as frames times nodes. */
int viterbi_path(const struct pattern *pattern, const struct labels *labels,
                 const struct lattice *lattice, struct guess *path, struct error *e);
