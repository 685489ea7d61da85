/* Where given texts stand among the lines that were read. */
#pragma once

#include "text/ctc.h"
#include "text/result.h"

/* What was seen of one line. */
struct find_run {
    const struct lattice *lattice;
    const struct ctc_char *chars; /* one for each of the line's */
};

/* Sets the result's `found`. `runs` has an entry for each of its lines, which are in reading order
 * and have their `row` and `block`. Places that score under `min_score` are left out. */
int find_texts(const struct text_list *queries, const struct labels *labels,
               const struct find_run *runs, double min_score, struct ocr_result *result,
               struct error *e);
