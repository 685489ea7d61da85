/* Tesseract's formats: its TSV, and hOCR with its classes. A page ends without a newline. */
#pragma once

#include "base/buffer.h"
#include "text/result.h"

void tsv_opening(struct buffer *out);
void tsv_page(struct buffer *out, const struct ocr_result *result, size_t number);

void hocr_opening(struct buffer *out);
/* `file` may be NULL. */
void hocr_page(struct buffer *out, const struct ocr_result *result, size_t number,
               const char *file);
void hocr_closing(struct buffer *out);
