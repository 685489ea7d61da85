/* Which runs of a scene are read, as the layout asks: the area whole, or a detector's. */
#pragma once

#include "ocr/request.h"
#include "read/readings.h"

/* Free `out` even if it fails. */
int pipeline_read(const struct ocr_request *request, struct reader *reader, struct readings *out,
                  struct error *e);
