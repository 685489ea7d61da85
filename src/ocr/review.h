/* Second looks at a region whose reading is unsure, and a vote between them. */
#pragma once

#include "ocr/reading.h"

/* Whether there is nothing to gain from reading the same text in another way. */
bool review_is_needless(const struct reader *reader, const struct reading *reading);
/* Replaces the reading by the one that most looks support. `rival`, if not NULL, is one more
 * reading of the same text; free it afterwards. */
int review_reading(struct reader *reader, const struct region *region, bool tight,
                   struct reading *reading, struct reading *rival, struct error *e);
