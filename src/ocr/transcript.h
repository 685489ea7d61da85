/* Builds a result, a line at a time. */
#pragma once

#include "crop/crop.h"
#include "text/ctc.h"
#include "text/result.h"

/* Makes room for so many lines. Free the result even if it fails. */
int transcript_start(struct ocr_result *result, const struct model *model, size_t lines,
                     bool with_previews, struct error *e);
/* `columns` is the width that the crop was scaled to. */
int transcript_add_preview(struct ocr_result *result, const struct model *model,
                           const struct crop *crop, int columns, struct error *e);
int transcript_add_line(struct ocr_result *result, const struct model *model,
                        const struct crop *crop, int columns, const struct ctc_char *found,
                        int count, struct error *e);
/* Sets the text and the score of the whole. */
int transcript_join(struct ocr_result *result, struct error *e);
