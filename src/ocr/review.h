/* Second looks at a picture whose first reading is unsure. */
#pragma once

#include "ocr/pipeline.h"

/* Takes the first reading and what it was made from, and may replace both. */
void review(struct pipeline *p, struct located *located, struct ocr_result *result);
