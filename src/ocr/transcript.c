#include "ocr/transcript.h"

#include <math.h>
#include <string.h>

#include "codec/encode.h"
#include "image/resize.h"
#include "text/decoder.h"

int transcript_start(struct ocr_result *result, const struct model *model, size_t lines,
                     bool with_previews, struct error *e)
{
    *result = (struct ocr_result){.lines_found = lines};
    result->model = pool_strdup(&result->pool, model->name);
    result->origin = pool_strdup(&result->pool, model->origin);
    result->lines = pool_alloc(&result->pool, lines, sizeof *result->lines);
    if (with_previews)
        result->previews = pool_alloc(&result->pool, lines, sizeof *result->previews);
    if (!result->model || !result->origin || !result->lines || (with_previews && !result->previews))
        return fail_no_memory(e);
    return 0;
}

int transcript_add_preview(struct ocr_result *result, const struct model *model,
                           const struct crop *crop, int columns, struct error *e)
{
    struct image scaled = {0};
    struct buffer png = {0};
    int green = crop->pixels.channels / 2; /* stands for a colour crop */
    int status = resize_to_image(&crop->pixels, green, columns, model->spec.height, &scaled, e);
    if (status == 0)
        status = image_encode_png(&scaled, &png, e);
    const uint8_t *copy = status == 0 ? pool_copy(&result->pool, png.data, png.size) : NULL;
    if (copy)
        result->previews[result->preview_count++] = (struct ocr_preview){copy, png.size};
    else if (status == 0)
        status = fail_no_memory(e);
    buffer_free(&png);
    image_free(&scaled);
    return status;
}

/* In frames. */
static float centre_of(const struct ctc_char *c)
{
    return (float)(c->first + c->last + 1) / 2;
}

/* The network marks a character at one spot. It is taken to reach halfway to its neighbours, but no
 * further than a square one would. */
static void place_chars(const struct model *model, const struct crop *crop, int columns,
                        const struct ctc_char *found, int count, struct ocr_char *chars)
{
    float square = (float)model->spec.height / 2 / (float)model->stride;
    float pixels_per_frame = (float)model->stride * (float)box_width(crop->frame) / (float)columns;
    for (int i = 0; i < count; i++) {
        float centre = centre_of(&found[i]);
        float left = i > 0 ? (centre - centre_of(&found[i - 1])) / 2 : square;
        float right = i + 1 < count ? (centre_of(&found[i + 1]) - centre) / 2 : square;
        left = i > 0 ? left : right; /* one at an end reaches as far outward as inward */
        right = i + 1 < count ? right : left;
        int x1 = crop->frame.x1 + (int)lroundf((centre - fminf(left, square)) * pixels_per_frame);
        int x2 = crop->frame.x1 + (int)lroundf((centre + fminf(right, square)) * pixels_per_frame);
        chars[i].x1 = MAX(MIN(x1, crop->box.x2 - 1), crop->box.x1);
        chars[i].x2 = MIN(MAX(x2, chars[i].x1 + 1), crop->box.x2);
    }
}

int transcript_add_line(struct ocr_result *result, const struct model *model,
                        const struct crop *crop, int columns, const struct ctc_char *found,
                        int count, struct error *e)
{
    struct pool *pool = &result->pool;
    size_t bytes = 1;
    for (int i = 0; i < count; i++)
        bytes += strlen(decoded_text(model->labels, &found[i]));
    char *text = pool_alloc(pool, bytes, 1), *end = text;
    struct ocr_char *chars = pool_alloc(pool, count, sizeof *chars);
    if (!text || !chars)
        return fail_no_memory(e);

    float weakest = 1;
    for (int i = 0; i < count; i++) {
        chars[i].text = pool_strdup(pool, decoded_text(model->labels, &found[i]));
        if (!chars[i].text)
            return fail_no_memory(e);
        end = stpcpy(end, chars[i].text);
        chars[i].score = found[i].score;
        weakest = fminf(weakest, found[i].score);
    }
    place_chars(model, crop, columns, found, count, chars);
    struct box box = crop->box;
    result->lines[result->line_count++] =
        (struct ocr_line){text, weakest, box.x1, box.y1, box.x2, box.y2, chars, count};
    return 0;
}

int transcript_join(struct ocr_result *result, struct error *e)
{
    size_t bytes = 1;
    for (size_t i = 0; i < result->line_count; i++)
        bytes += strlen(result->lines[i].text) + 1;
    char *end = pool_alloc(&result->pool, bytes, 1);
    if (!end)
        return fail_no_memory(e);
    result->text = end;
    result->score = 1;
    for (size_t i = 0; i < result->line_count; i++) {
        end = stpcpy(stpcpy(end, i ? "\n" : ""), result->lines[i].text);
        result->score = fminf(result->score, result->lines[i].score);
    }
    return 0;
}
