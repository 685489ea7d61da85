/* From a reading to a line: its characters, each with a box that fits its ink. */
#pragma once

#include "read/reading.h"

/* The reading has text. The line is in pixels of the picture, and lives in the pool. */
int line_make(const struct reader *reader, const struct reading *reading, struct pool *pool,
              struct ocr_line *line, struct error *e);
