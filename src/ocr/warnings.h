/* What is valid as it stands, and probably not what was meant. Each adds sentences to a list. */
#pragma once

#include "ocr/request.h"
#include "text/ctc.h"

/* Of the options, whatever the picture. */
int ocr_warnings(const struct ocr_options *options, const struct model *model,
                 struct text_list *out, struct pool *pool, struct error *e);
/* Of text in the picture that the model cannot read. */
int ocr_warn_of_strangers(const struct model *model, const struct lettered *lines, size_t count,
                          struct text_list *out, struct pool *pool, struct error *e);
