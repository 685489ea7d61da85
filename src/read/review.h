/* Reading a run more than once: to learn which way it goes, and where the answer is unsure. */
#pragma once

#include "read/reading.h"

/* The first reading of a run. An upright one is tried as a column, and on either side. */
int review_begin(struct reader *reader, const struct run *run, struct reading *out,
                 struct error *e);
/* Whether there is nothing to gain from reading the same text in another way. */
bool review_is_needless(const struct reader *reader, const struct reading *reading);
/* Replaces the reading by the one that most looks support. `rival`, if not NULL, is another box
 * around the same text. */
int review_finish(struct reader *reader, struct reading *reading, const struct run *rival,
                  struct error *e);
