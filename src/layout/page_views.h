/* A page's runs as rows, as words and as text. Each fails only for lack of memory. */
#pragma once

#include "layout/row_order.h"
#include "text/result.h"

/* Rows are joined by '\n'. The runs of one are joined by a space, if `spaced` or if a rule parts
 * them. NULL if it fails. */
char *view_text(const struct ocr_line *lines, size_t count, bool spaced, struct pool *pool);
/* One line that stands for all the runs of a row, which have their words. */
int view_row(const struct ocr_line *runs, size_t count, bool spaced, struct pool *pool,
             struct ocr_line *row, struct error *e);
/* Whether most of the text runs down or aslant, so that it has no rows across the picture. */
bool is_mostly_turned(const struct ocr_line *runs, size_t count);
/* The runs' bands in rows: the page's own, or those `across` it if it has any. NULL if it fails. */
struct row_member *view_members(const struct ocr_line *runs, size_t count, bool across,
                                struct pool *pool);
/* Sets the line's `words`. */
int view_words(struct ocr_line *line, struct pool *pool, struct error *e);
