/* Plain text whose spaces and blank lines keep the places of the words. */
#pragma once

#include "base/buffer.h"
#include "text/result.h"

/* A row right across the picture. */
struct spaced_row {
    const char *text;
    int blanks_before; /* lines */
    float score;
    struct box box;
};

/* The runs are in reading order. NULL for lack of memory. */
struct spaced_row *spacing_rows(const struct ocr_line *runs, size_t count, struct pool *pool,
                                size_t *row_count);
/* No newline follows the last row. */
void spacing_put(struct buffer *out, const struct ocr_line *runs, size_t count);
