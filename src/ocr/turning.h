/* A run that stands upright may read downward or upward, or be one tall character. */
#pragma once

#include "ocr/reading.h"

/* As reading_make, but such a region is also turned to the way in which it reads best. */
int turning_read(struct reader *reader, struct region *region, bool tight, struct reading *out,
                 struct error *e);
