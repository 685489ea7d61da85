/* From the readings of a picture to its result: rows or runs, found texts, matched choices. */
#pragma once

#include "ocr/pipeline.h"

/* `result` starts from {0}. Free it even if this fails. */
int transcript_make(const struct ocr_request *request, const struct reader *reader,
                    struct readings *readings, struct ocr_result *result, struct error *e);
