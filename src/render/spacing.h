/* Plain text whose spaces and blank lines keep the places of the words. */
#pragma once

#include "base/buffer.h"
#include "text/result.h"

/* The runs are in reading order, and have their words. No newline follows the last row. */
void spacing_put(struct buffer *out, const struct ocr_line *runs, size_t count);
