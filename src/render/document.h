/* Results in the format that was asked for. A document is its opening, a page for each picture,
 * and its closing. Check `out->failed` at the end. */
#pragma once

#include "base/buffer.h"
#include "text/result.h"

enum ocr_format {
    OCR_FORMAT_JSON,
    OCR_FORMAT_TEXT,
    OCR_FORMAT_LAYOUT,
    OCR_FORMAT_TSV,
    OCR_FORMAT_HOCR,
};
#define OCR_FORMAT_NAMES "json", "text", "layout", "tsv", "hocr"

const char *render_media_type(enum ocr_format format);
void render_opening(struct buffer *out, enum ocr_format format);
/* `number` counts from 1, and `file` may be NULL. It ends in a newline. */
void render_page(struct buffer *out, enum ocr_format format, const struct ocr_result *result,
                 size_t number, const char *file);
void render_closing(struct buffer *out, enum ocr_format format);
/* A document of one page. */
void render_document(struct buffer *out, enum ocr_format format, const struct ocr_result *result);
