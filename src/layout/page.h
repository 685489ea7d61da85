/* The lines that were read, in reading order: in blocks, and those in rows. */
#pragma once

#include "text/result.h"

/* The pixels that the lines were read from, for their rules and panels. */
struct backdrop {
    const struct image *surface; /* NULL if there are none */
    struct box area;             /* where they lie in the picture */
};

/* Nothing changes it once it is made. */
struct page {
    const struct ocr_line *runs; /* each with its `source`, `row` and `block` */
    size_t count;
    size_t
        rows_across; /* the rows that it has if it is read straight across, as max_lines counts */
};

/* `lines` has one for each run, in any order, and each has a character at least. The page shares
 * their texts and characters, and takes the rest from the pool. */
int page_make(const struct ocr_line *lines, size_t count, struct backdrop backdrop,
              struct pool *pool, struct page *page, struct error *e);
