#include "ocr/recognise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "image/decode.h"
#include "image/encode.h"
#include "image/lines.h"
#include "image/resize.h"
#include "ocr/choices.h"
#include "ocr/decoder.h"

_Static_assert((int)LINE_HEIGHT == (int)MODEL_HEIGHT, "lines are scaled for the model");

/* Where it is unclear whether the light or the dark part is the text, an unsure reading of a small
 * picture is set against that of the other part. */
#define SURE_SCORE 0.9F
#define CLEAR_GAIN 0.05F
enum { SECOND_TRY_MAX_LINES = 3 };

/* One image being read. */
struct reading {
    const struct ocr_request *request;
    struct runner *runner;
    const struct decoder *decoder;
    struct evidence evidence;
    struct ocr_result *result;
    double lap_start;
    bool doubtful; /* about which part is the text */
};

/* Adds the time since the last lap to a stage. */
static void lap(struct reading *r, double *stage)
{
    double now = clock_seconds();
    *stage += now - r->lap_start;
    r->lap_start = now;
}

static struct box box_of(struct ocr_area area)
{
    return (struct box){area.x1, area.y1, area.x2, area.y2};
}

int ocr_decode(const void *bytes, size_t size, const struct ocr_options *options,
               const struct ocr_limits *limits, struct image *image, struct error *e)
{
    struct ocr_pixels raw = options->pixels;
    if (raw.channels)
        return image_from_pixels(bytes, size, raw.width, raw.height, raw.channels,
                                 limits->max_pixels, image, e);
    struct box area = box_of(options->area);
    return image_decode(bytes, size, limits->max_pixels, options->area.given ? &area : NULL, image,
                        e);
}

static int cut_lines(const struct ocr_request *request, const struct image *image, bool reversed,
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
    struct box area = box_of(o->area);
    struct line_options options = {
        .area = o->area.given ? &area : NULL,
        .letter = {.mode = o->letter.given ? modes[o->letter.kind] : default_mode,
                   .colour = {o->letter.rgb[0], o->letter.rgb[1], o->letter.rgb[2]},
                   .threshold = o->threshold,
                   .luma = o->luma,
                   .compat = o->compat},
        .layout = one_line ? LAYOUT_LINE : LAYOUT_AUTO,
        .max_pixels = request->limits->max_pixels,
        .max_lines = request->limits->max_lines,
        .reversed = reversed,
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
        int x1 = line->frame.x1 + (int)lroundf((centre - fminf(left, square)) * pixels_per_frame);
        int x2 = line->frame.x1 + (int)lroundf((centre + fminf(right, square)) * pixels_per_frame);
        chars[i].x1 = MAX(MIN(x1, line->box.x2 - 1), line->box.x1);
        chars[i].x2 = MIN(MAX(x2, chars[i].x1 + 1), line->box.x2);
    }
}

static int add_line(struct reading *r, const struct line *line, int columns,
                    const struct ctc_char *found, int count, struct error *e)
{
    const struct model *model = r->request->model;
    struct pool *pool = &r->result->pool;
    size_t bytes = 1;
    for (int i = 0; i < count; i++)
        bytes += strlen(model->labels->text[found[i].label]);
    char *text = pool_alloc(pool, bytes, 1), *end = text;
    struct ocr_char *chars = pool_alloc(pool, count, sizeof *chars);
    if (!text || !chars)
        return fail_no_memory(e);

    float weakest = 1;
    for (int i = 0; i < count; i++) {
        chars[i].text = pool_strdup(pool, model->labels->text[found[i].label]);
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
    int count = path && chars ? decoder_run(r->decoder, frames, path, chars, e) : fail_no_memory(e);
    int status = count > 0 ? add_line(r, line, columns, chars, count, e) : count;
    if (status == 0 && count > 0 && r->request->options->choices.count > 0)
        status = evidence_add_line(&r->evidence, r->request->model, frames, e);
    free(path);
    free(chars);
    return status;
}

static int read_line(struct reading *r, const struct line *line, struct error *e)
{
    const struct model *model = r->request->model;
    struct ocr_times *times = &r->result->times;
    int columns = (int)resize_width(&line->grey);
    if (columns < model->min_columns)
        return 0;
    if (r->request->options->preview && add_preview(r->result, line, columns, e) < 0)
        return -1;
    float *input = malloc((size_t)columns * MODEL_HEIGHT * sizeof *input);
    if (!input)
        return fail_no_memory(e);
    resize_to_floats(&line->grey, columns, input);
    lap(r, &times->prepare);

    struct frames frames;
    int status = model_run(model, r->runner, input, columns, &frames, e);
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
    const struct ocr_request *request = r->request;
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

static int check_limits(const struct ocr_options *options, const struct ocr_limits *limits,
                        struct error *e)
{
    if (options->pattern && strlen(options->pattern) > limits->max_pattern)
        return fail(e, ERR_TOO_LARGE, "the pattern has %zu bytes; the limit is %zu (max_pattern)",
                    strlen(options->pattern), limits->max_pattern);
    if (options->choices.count > limits->max_choices)
        return fail(e, ERR_TOO_LARGE, "there are %zu choices; the limit is %zu (max_choices)",
                    options->choices.count, limits->max_choices);
    return choices_check(&options->choices, e);
}

static int make_decoder(const struct ocr_request *request, struct decoder *decoder,
                        struct pool *pool, struct error *e)
{
    if (check_limits(request->options, request->limits, e) < 0)
        return -1;
    return decoder_init(decoder, request->model, request->options, pool, e);
}

int ocr_check(const struct ocr_request *request, struct error *e)
{
    struct pool pool = {0};
    struct decoder decoder;
    int status = make_decoder(request, &decoder, &pool, e);
    pool_free(&pool);
    return status;
}

static int read_image(struct reading *r, const struct image *image, bool reversed, struct error *e)
{
    struct lines lines = {0};
    int status = cut_lines(r->request, image, reversed, &lines, e);
    lap(r, &r->result->times.prepare);
    if (status == 0)
        status = read_lines(r, &lines, e);
    lap(r, &r->result->times.search);
    r->doubtful = lines.doubtful && lines.count <= SECOND_TRY_MAX_LINES;
    lines_free(&lines);
    evidence_free(&r->evidence);
    return status;
}

static float mean_score(const struct ocr_result *result, size_t *chars)
{
    float sum = 0;
    *chars = 0;
    for (const struct ocr_line *line = result->lines; line < result->lines + result->line_count;
         line++)
        for (size_t i = 0; i < line->char_count; i++, ++*chars)
            sum += line->chars[i].score;
    return *chars ? sum / (float)*chars : 0;
}

static bool is_sure(const struct ocr_result *result)
{
    return result->line_count > 0 && result->score >= SURE_SCORE;
}

static bool is_better(const struct ocr_result *second, const struct ocr_result *first)
{
    size_t first_chars, second_chars;
    float gain = mean_score(second, &second_chars) - mean_score(first, &first_chars);
    return first_chars ? gain > CLEAR_GAIN && 2 * second_chars >= first_chars : is_sure(second);
}

/* Keeps the better of the two readings. If the second fails, the first stands. */
static void try_reversed(const struct reading *first, const struct image *image)
{
    struct ocr_result other = {.times = first->result->times};
    struct reading second = {first->request, first->runner, first->decoder, .result = &other,
                             .lap_start = first->lap_start};
    struct error ignored;
    if (read_image(&second, image, true, &ignored) == 0 && is_better(&other, first->result)) {
        ocr_result_free(first->result);
        *first->result = other;
    } else {
        first->result->times = other.times;
        ocr_result_free(&other);
    }
}

int ocr_recognise(const struct ocr_request *request, const struct image *image,
                  struct runner *runner, struct ocr_result *result, struct error *e)
{
    *result = (struct ocr_result){0};
    struct pool pool = {0};
    struct decoder decoder;
    struct reading r = {request, runner, &decoder, .result = result, .lap_start = clock_seconds()};
    int status = make_decoder(request, &decoder, &pool, e);
    lap(&r, &result->times.search);
    if (status == 0)
        status = read_image(&r, image, false, e);
    if (status == 0 && r.doubtful && !is_sure(result))
        try_reversed(&r, image);
    runner_trim(runner);
    pool_free(&pool);
    if (status < 0)
        ocr_result_free(result);
    return status;
}

int ocr_read(const struct ocr_request *request, const void *bytes, size_t size,
             struct runner *runner, struct ocr_result *result, struct error *e)
{
    *result = (struct ocr_result){0};
    struct image image = {0};
    double start = clock_seconds();
    if (ocr_decode(bytes, size, request->options, request->limits, &image, e) < 0)
        return -1;
    double decoded = clock_seconds();
    int status = ocr_recognise(request, &image, runner, result, e);
    result->times.image = decoded - start;
    image_free(&image);
    return status;
}
