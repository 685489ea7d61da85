/* Which of the possible answers an image shows, if the frames leave no real doubt. */
#pragma once

#include "base/text_list.h"
#include "model/lattice.h"
#include "text/result.h"

/* Takes a result with the text as read. Sets its match and candidates, and its text if matched. */
int choices_match(const struct text_list *choices, const struct labels *labels,
                  const struct lattice *lattice, struct ocr_result *result, struct error *e);
/* The same for one line, from its own lattice. All lines of a picture share `work`, which starts
 * at 0. The pool is the result's. */
int choices_match_line(const struct text_list *choices, const struct labels *labels,
                       const struct lattice *lattice, size_t *work, struct ocr_line *line,
                       struct pool *pool, struct error *e);
