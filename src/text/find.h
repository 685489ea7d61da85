/* Where given texts stand among the lines that were read. */
#pragma once

#include "text/ctc.h"
#include "text/result.h"

/* Sets the result's `found`. `runs` has an entry for each of its lines, which are in reading order
 * and have their `row` and `block`. Places that score under `min_score` are left out. */
int find_texts(const struct text_list *queries, const struct labels *labels,
               const struct lettered *runs, double min_score, struct ocr_result *result,
               struct error *e);
