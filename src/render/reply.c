#include "render/reply.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"

static void put_escaped(struct buffer *out, const char *text)
{
    const char *plain = text, *end = text + strlen(text);
    while (text < end) {
        uint32_t code;
        size_t length = utf8_decode(text, end - text, &code);
        if (length > 0 && !utf8_is_control(code) && code != '"' && code != '\\') {
            text += length;
            continue;
        }
        buffer_append(out, plain, text - plain);
        if (length == 0)
            buffer_puts(out, "\\ufffd");
        else if (code == '\n')
            buffer_puts(out, "\\n");
        else
            buffer_printf(out, utf8_is_control(code) ? "\\u%04x" : "\\%c", code);
        plain = text += MAX(length, 1);
    }
    buffer_append(out, plain, text - plain);
}

void reply_string(struct buffer *out, const char *text)
{
    buffer_puts(out, "\"");
    put_escaped(out, text);
    buffer_puts(out, "\"");
}

/* Each of these puts some JSON, and then a value. */
static void put_string(struct buffer *out, const char *before, const char *text)
{
    buffer_puts(out, before);
    reply_string(out, text);
}

static void put_score(struct buffer *out, const char *before, float score)
{
    long units = lroundf(fminf(fmaxf(score, 0), 1) * 10000);
    char digits[] = "0.0000";
    digits[0] = (char)('0' + units / 10000);
    size_t length = sizeof digits - 1;
    for (size_t i = length - 1; i > 1; i--, units /= 10)
        digits[i] = (char)('0' + units % 10);
    while (length > 3 && digits[length - 1] == '0')
        length--;
    buffer_puts(out, before);
    buffer_append(out, digits, length);
}

static void put_match(struct buffer *out, enum ocr_match match,
                      const struct ocr_candidate *candidates, size_t count)
{
    static const char *const statuses[] = {
        [OCR_MATCHED] = "matched", [OCR_AMBIGUOUS] = "ambiguous", [OCR_UNMATCHED] = "none"};
    if (match == OCR_NO_CHOICES)
        return;
    put_string(out, ",\"match\":{\"status\":", statuses[match]);
    buffer_puts(out, ",\"candidates\":[");
    for (size_t i = 0; i < count; i++) {
        put_string(out, i ? ",{\"text\":" : "{\"text\":", candidates[i].text);
        put_score(out, ",\"score\":", candidates[i].score);
        buffer_puts(out, "}");
    }
    buffer_puts(out, "]}");
}

void reply_corners(struct buffer *out, const struct ocr_line *line)
{
    for (int i = 0; i < 4; i++) {
        struct ocr_point corner = ocr_line_corner(line, i);
        buffer_printf(out, "%s[%d,%d]", i ? "," : "[", corner.x, corner.y);
    }
    buffer_puts(out, "]");
}

static void put_words(struct buffer *out, const char *before, const struct ocr_word *words,
                      size_t count)
{
    buffer_printf(out, "%s[", before);
    for (const struct ocr_word *w = words; w < words + count; w++) {
        put_string(out, w > words ? ",{\"text\":" : "{\"text\":", w->text ? w->text : "");
        if (!w->text) {
            buffer_puts(out, ",\"score\":null,\"box\":null}");
            continue;
        }
        put_score(out, ",\"score\":", w->score);
        buffer_printf(out, ",\"box\":[%d,%d,%d,%d]}", w->box.x1, w->box.y1, w->box.x2, w->box.y2);
    }
    buffer_puts(out, "]");
}

static void put_cells(struct buffer *out, const struct ocr_cells *cells)
{
    buffer_puts(out, ",\"cells\":[");
    for (size_t row = 0; row < cells->rows; row++)
        put_words(out, row ? "," : "", cells->items + row * cells->columns, cells->columns);
    buffer_puts(out, "]");
}

static void put_line(struct buffer *out, const struct ocr_line *line)
{
    put_string(out, "{\"text\":", line->text);
    put_score(out, ",\"score\":", line->score);
    buffer_puts(out, ",\"position\":");
    reply_corners(out, line);
    buffer_printf(out, ",\"row\":%zu,\"block\":%zu", line->row, line->block);
    if (line->vertical)
        buffer_puts(out, ",\"vertical\":true");
    put_words(out, ",\"words\":", line->words, line->word_count);
    if (line->ruby_count > 0)
        put_words(out, ",\"ruby\":", line->ruby, line->ruby_count);
    buffer_puts(out, ",\"chars\":[");
    for (size_t i = 0; i < line->char_count; i++) {
        const struct ocr_char *c = &line->chars[i];
        put_string(out, i ? ",{\"text\":" : "{\"text\":", c->text);
        put_score(out, ",\"score\":", c->score);
        if (line->vertical)
            buffer_printf(out, ",\"y\":[%d,%d]}", c->box.y1, c->box.y2);
        else
            buffer_printf(out, ",\"x\":[%d,%d]}", c->box.x1, c->box.x2);
    }
    buffer_puts(out, "]");
    put_match(out, line->match, line->candidates, line->candidate_count);
    buffer_puts(out, "}");
}

static void put_found(struct buffer *out, const struct ocr_result *result)
{
    buffer_puts(out, ",\"found\":[");
    for (size_t i = 0; i < result->found_count; i++) {
        const struct ocr_found *f = &result->found[i];
        put_string(out, i ? ",{\"query\":" : "{\"query\":", f->query);
        put_string(out, ",\"text\":", f->text);
        put_score(out, ",\"score\":", f->score);
        if (f->result == OCR_NO_RESULT)
            buffer_puts(out, ",\"result\":null");
        else
            buffer_printf(out, ",\"result\":%zu", f->result);
        buffer_printf(out, ",\"box\":[%d,%d,%d,%d],\"center\":[%d,%d]}", f->x1, f->y1, f->x2, f->y2,
                      (f->x1 + f->x2) / 2, (f->y1 + f->y2) / 2);
    }
    buffer_puts(out, "]");
}

static void put_base64(struct buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        size_t count = MIN(size - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < count; k++)
            bits |= (uint32_t)bytes[i + k] << (16 - 8 * k);
        char group[] = "====";
        for (size_t k = 0; k <= count; k++)
            group[k] = digits[bits >> (18 - 6 * k) & 63];
        buffer_append(out, group, 4);
    }
}

static void put_previews(struct buffer *out, const struct ocr_result *result)
{
    buffer_puts(out, ",\"previews\":[");
    for (size_t i = 0; i < result->preview_count; i++) {
        buffer_printf(out, "%s\"data:image/png;base64,", i ? "," : "");
        put_base64(out, result->previews[i].png, result->previews[i].size);
        buffer_puts(out, "\"");
    }
    buffer_puts(out, "]");
}

static void open_object(struct buffer *out, const char *file)
{
    buffer_puts(out, "{");
    if (!file)
        return;
    put_string(out, "\"file\":", file);
    buffer_puts(out, ",");
}

void reply_result(struct buffer *out, const struct ocr_result *result, const char *file)
{
    open_object(out, file);
    put_string(out, "\"model\":", result->model);
    put_string(out, ",\"origin\":", result->origin);
    put_string(out, ",\"text\":", result->text);
    if (*result->text)
        put_score(out, ",\"score\":", result->score);
    else
        buffer_puts(out, ",\"score\":null");
    buffer_puts(out, ",\"results\":[");
    for (size_t i = 0; i < result->line_count; i++) {
        buffer_puts(out, i ? "," : "");
        put_line(out, &result->lines[i]);
    }
    buffer_puts(out, "]");
    if (result->cells.items)
        put_cells(out, &result->cells);
    put_match(out, result->match, result->candidates, result->candidate_count);
    if (result->found)
        put_found(out, result);
    if (result->previews)
        put_previews(out, result);
    for (size_t i = 0; i < result->warnings.count; i++)
        put_string(out, i ? "," : ",\"warnings\":[", result->warnings.items[i]);
    if (result->warnings.count > 0)
        buffer_puts(out, "]");
    buffer_puts(out, "}");
}

void reply_error(struct buffer *out, const struct error *error, const char *file)
{
    open_object(out, file);
    put_string(out, "\"error\":{\"code\":", error_code(error->cause));
    put_string(out, ",\"message\":", error->text);
    buffer_puts(out, "}}");
}

void reply_model(struct buffer *out, const struct model *model, bool with_characters)
{
    put_string(out, "{\"name\":", model->name);
    put_string(out, ",\"kind\":", model_kind_names[model->spec.kind]);
    put_string(out, ",\"origin\":", model->origin);
    buffer_printf(out, ",\"classes\":%d,\"bytes\":%zu", model->labels->classes,
                  shared_bytes(model->shared));
    if (model->alias_of)
        put_string(out, ",\"alias_of\":", model->alias_of->name);
    if (with_characters) {
        buffer_puts(out, ",\"characters\":\"");
        for (int label = 1; label < model->labels->classes; label++)
            if (model->labels->code[label])
                put_escaped(out, model->labels->text[label]);
        buffer_puts(out, "\"");
    }
    buffer_puts(out, "}");
}

void reply_catalog(struct buffer *out, const struct catalog *catalog, const char *default_model)
{
    put_string(out, "{\"default\":", default_model);
    buffer_puts(out, ",\"models\":[");
    for (size_t i = 0; i < catalog->count; i++) {
        buffer_puts(out, i ? "," : "");
        reply_model(out, catalog->models[i], false);
    }
    buffer_puts(out, "]}");
}
