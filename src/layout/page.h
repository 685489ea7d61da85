/* The lines that were read, in reading order: in blocks, and those in rows. */
#pragma once

#include "layout/backdrop.h"
#include "text/result.h"

/* Nothing changes it once it is made. */
struct page {
    const struct ocr_line *runs; /* each with its `source`, `row` and `block` */
    size_t count;                /* furigana are not among them, but their `ruby` */
    size_t
        rows_across; /* the rows that it has if it is read straight across, as max_lines counts */
};

/* `lines` has one for each run, in any order, and each has a character at least. The page shares
 * their texts and characters, and takes the rest from the pool. */
int page_make(const struct ocr_line *lines, size_t count, struct backdrop backdrop,
              struct pool *pool, struct page *page, struct error *e);
