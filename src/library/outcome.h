/* What a call hands to its caller: a reply or an error. */
#pragma once

#include "base/error.h"
#include "cnocrd.h"
#include "render/document.h"

/* Takes the result, and leaves it empty. */
cnocrd_reply *outcome_reply(struct ocr_result *result, enum ocr_format format, struct error *e);
/* Stores a copy of `e`, unless `out` is NULL. */
void outcome_fail(cnocrd_error **out, const struct error *e);
