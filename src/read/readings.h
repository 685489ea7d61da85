/* The second stage: from a picture's runs to those readings that are text. */
#pragma once

#include "locate/runs.h"
#include "read/reading.h"

/* In any order. Only a lone one may have no text. Start from {0}. */
struct readings {
    struct reading *items;
    size_t count;
};

/* Idle threads take part. With `filters`, a run that has to be forced into the pattern is no text.
 * Free `out` even if it fails. */
int readings_make(struct reader *reader, const struct runs *runs, bool filters,
                  struct readings *out, struct error *e);
/* Takes the reading over, as the only one. */
int readings_adopt(struct readings *out, struct reading *reading, struct error *e);
void readings_free(struct readings *readings);
