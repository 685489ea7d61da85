#include "ocr/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/encode.h"
#include "image/lines.h"
#include "image/resize.h"
#include "sys/clock.h"
#include "text/choices.h"

_Static_assert((int)LINE_HEIGHT == (int)MODEL_HEIGHT, "lines are scaled for the model");

struct reading {
    struct reader *reader;
    struct view view;
    struct evidence evidence;
    struct ocr_result *result;
    double lap_start;
};

/* Adds the time since the last lap to a stage. */
static void lap(struct reading *r, double *stage)
{
    double now = clock_seconds();
    *stage += now - r->lap_start;
    r->lap_start = now;
}

static int cut_lines(const struct ocr_request *request, const struct image *image, struct view view,
                     struct lines *lines, struct error *e)
{
    static const enum letter_mode modes[] = {
        [OCR_LETTER_AUTO] = LETTER_AUTO,
        [OCR_LETTER_NONE] = LETTER_NONE,
        [OCR_LETTER_WHITISH] = LETTER_WHITISH,
        [OCR_LETTER_COLOUR] = LETTER_COLOUR,
    };
    const struct ocr_options *o = request->options;
    enum letter_mode default_mode = o->compat ? LETTER_NONE : LETTER_AUTO;
    bool one_line = o->layout == OCR_LAYOUT_UNSET ? o->compat : o->layout == OCR_LAYOUT_LINE;
    struct box area = box_of_area(o->area);
    struct line_options options = {
        .area = o->area.given ? &area : NULL,
        .letter = {.mode = o->letter.given ? modes[o->letter.kind] : default_mode,
                   .colour = {o->letter.rgb[0], o->letter.rgb[1], o->letter.rgb[2]},
                   .threshold = o->threshold,
                   .luma = o->luma,
                   .compat = o->compat},
        .layout = one_line || view.framed ? LAYOUT_LINE : LAYOUT_AUTO,
        .max_pixels = request->limits->max_pixels,
        .max_lines = request->limits->max_lines,
        /* Other weights are mostly upstream's, which learnt from lines with wide margins. */
        .roomy = !view.snug && strcmp(request->model->origin, "bundled") != 0,
        .reversed = view.reversed,
    };
    return lines_cut(image, &options, lines, e);
}

static int add_preview(struct ocr_result *result, const struct line *line, int columns,
                       struct error *e)
{
    struct image scaled = {0};
    struct buffer png = {0};
    int status = resize_to_image(&line->grey, columns, &scaled, e);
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
static void place_chars(const struct line *line, int columns, int stride,
                        const struct ctc_char *found, int count, struct ocr_char *chars)
{
    float square = (float)MODEL_HEIGHT / 2 / (float)stride;
    float pixels_per_frame = (float)stride * (float)box_width(line->frame) / (float)columns;
    for (int i = 0; i < count; i++) {
        float centre = centre_of(&found[i]);
        float left = i > 0 ? (centre - centre_of(&found[i - 1])) / 2 : square;
        float right = i + 1 < count ? (centre_of(&found[i + 1]) - centre) / 2 : square;
        left = i > 0 ? left : right; /* one at an end reaches as far outward as inward */
        right = i + 1 < count ? right : left;
        int x1 = line->frame.x1 + (int)lroundf((centre - fminf(left, square)) * pixels_per_frame);
        int x2 = line->frame.x1 + (int)lroundf((centre + fminf(right, square)) * pixels_per_frame);
        chars[i].x1 = MAX(MIN(x1, line->box.x2 - 1), line->box.x1);
        chars[i].x2 = MIN(MAX(x2, chars[i].x1 + 1), line->box.x2);
    }
}

static int add_line(struct reading *r, const struct line *line, int columns,
                    const struct ctc_char *found, int count, struct error *e)
{
    const struct model *model = r->reader->request->model;
    struct pool *pool = &r->result->pool;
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
    place_chars(line, columns, model->stride, found, count, chars);
    struct box box = line->box;
    r->result->lines[r->result->line_count++] =
        (struct ocr_line){text, weakest, box.x1, box.y1, box.x2, box.y2, chars, count};
    return 0;
}

static int decode_line(struct reading *r, const struct line *line, int columns,
                       struct frames *frames, struct error *e)
{
    struct guess *path = malloc(frames->count * sizeof *path);
    struct ctc_char *chars = malloc(frames->count * sizeof *chars);
    int count =
        path && chars ? decoder_run(r->reader->decoder, frames, path, chars, e) : fail_no_memory(e);
    int status = count > 0 ? add_line(r, line, columns, chars, count, e) : count;
    if (status == 0 && count > 0 && r->reader->request->options->choices.count > 0)
        status = evidence_add_line(&r->evidence, r->reader->request->model, frames, e);
    free(path);
    free(chars);
    return status;
}

static int read_line(struct reading *r, const struct line *line, struct error *e)
{
    const struct model *model = r->reader->request->model;
    struct ocr_times *times = &r->reader->times;
    int columns = (int)lround((double)resize_width(&line->grey) * (1 - r->view.squeeze));
    if (columns < model->min_columns)
        return 0;
    if (r->reader->request->options->preview && add_preview(r->result, line, columns, e) < 0)
        return -1;
    float *input = malloc((size_t)columns * MODEL_HEIGHT * sizeof *input);
    if (!input)
        return fail_no_memory(e);
    resize_to_floats(&line->grey, columns, input);
    lap(r, &times->prepare);

    struct frames frames;
    int status = model_run(model, r->reader->runner, input, columns, &frames, e);
    lap(r, &times->network);
    if (status == 0)
        status = decode_line(r, line, columns, &frames, e);
    lap(r, &times->search);
    free(input);
    return status;
}

static int join_lines(struct ocr_result *result, struct error *e)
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

static int read_lines(struct reading *r, const struct lines *lines, struct error *e)
{
    const struct ocr_request *request = r->reader->request;
    struct ocr_result *result = r->result;
    for (size_t i = 0; i < lines->count; i++) {
        size_t columns = resize_width(&lines->items[i].grey);
        if (columns > request->limits->max_columns)
            return fail(e, ERR_TOO_LARGE,
                        "a line is %zu columns wide at a height of %d; the limit is %zu "
                        "(max_columns), so read it in parts with 'area'",
                        columns, MODEL_HEIGHT, request->limits->max_columns);
    }
    result->lines_found = lines->count;
    result->model = pool_strdup(&result->pool, request->model->name);
    result->origin = pool_strdup(&result->pool, request->model->origin);
    result->lines = pool_alloc(&result->pool, lines->count, sizeof *result->lines);
    if (request->options->preview)
        result->previews = pool_alloc(&result->pool, lines->count, sizeof *result->previews);
    if (!result->model || !result->origin || !result->lines ||
        (request->options->preview && !result->previews))
        return fail_no_memory(e);

    for (size_t i = 0; i < lines->count; i++)
        if (read_line(r, &lines->items[i], e) < 0)
            return -1;
    if (join_lines(result, e) < 0)
        return -1;
    const struct text_list *choices = &request->options->choices;
    return choices->count ? choices_match(choices, request->model->labels, &r->evidence, result, e)
                          : 0;
}

int reader_read(struct reader *reader, struct view view, struct ocr_result *result, struct error *e)
{
    *result = (struct ocr_result){0};
    struct reading r = {reader, view, .result = result, .lap_start = clock_seconds()};
    struct lines lines = {0};
    int status = cut_lines(reader->request, reader->image, view, &lines, e);
    lap(&r, &reader->times.prepare);
    if (status == 0)
        status = read_lines(&r, &lines, e);
    lap(&r, &reader->times.search);
    reader->doubtful = lines.doubtful;
    lines_free(&lines);
    evidence_free(&r.evidence);
    if (status < 0)
        ocr_result_free(result);
    return status;
}
