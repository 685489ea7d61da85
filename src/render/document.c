#include "render/document.h"

#include "render/reply.h"
#include "render/spacing.h"
#include "render/tesseract.h"

const char *render_media_type(enum ocr_format format)
{
    static const char *const types[] = {
        [OCR_FORMAT_JSON] = "application/json",
        [OCR_FORMAT_TEXT] = "text/plain; charset=utf-8",
        [OCR_FORMAT_LAYOUT] = "text/plain; charset=utf-8",
        [OCR_FORMAT_TSV] = "text/tab-separated-values; charset=utf-8",
        [OCR_FORMAT_HOCR] = "text/html; charset=utf-8",
    };
    return types[format];
}

void render_opening(struct buffer *out, enum ocr_format format)
{
    if (format == OCR_FORMAT_TSV)
        tsv_opening(out);
    else if (format == OCR_FORMAT_HOCR)
        hocr_opening(out);
}

void render_page(struct buffer *out, enum ocr_format format, const struct ocr_result *result,
                 size_t number, const char *file)
{
    switch (format) {
    case OCR_FORMAT_JSON:
        reply_result(out, result, file);
        break;
    case OCR_FORMAT_TEXT:
        buffer_puts(out, result->text);
        break;
    case OCR_FORMAT_LAYOUT:
        spacing_put(out, result->runs, result->run_count);
        break;
    case OCR_FORMAT_TSV:
        tsv_page(out, result, number);
        break;
    case OCR_FORMAT_HOCR:
        hocr_page(out, result, number, file);
        break;
    }
    buffer_puts(out, "\n");
}

void render_closing(struct buffer *out, enum ocr_format format)
{
    if (format == OCR_FORMAT_HOCR)
        hocr_closing(out);
}

void render_document(struct buffer *out, enum ocr_format format, const struct ocr_result *result)
{
    render_opening(out, format);
    render_page(out, format, result, 1, NULL);
    render_closing(out, format);
}
