/* Options that are valid as they stand, and probably not what was meant. */
#pragma once

#include "ocr/request.h"

/* Adds a sentence for each to the list. */
int ocr_warnings(const struct ocr_options *options, struct text_list *out, struct pool *pool,
                 struct error *e);
