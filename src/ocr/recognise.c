/* Checks a request, reads its image, and looks again where the first reading is unsure. */
#include "ocr/recognise.h"

#include <math.h>
#include <string.h>

#include "codec/decode.h"
#include "ocr/reading.h"
#include "sys/clock.h"
#include "text/choices.h"

#define SURE_SCORE 0.9F
#define CLEAR_GAIN 0.05F
/* Further readings are only for small jobs. The aspect is a line's width over its height. */
enum { REVERSE_MAX_LINES = 3, OTHER_VIEWS_MAX_ASPECT = 32 };

int ocr_decode(const void *bytes, size_t size, const struct ocr_options *options,
               const struct ocr_limits *limits, struct image *image, struct error *e)
{
    struct ocr_pixels raw = options->pixels;
    if (raw.channels)
        return image_from_pixels(bytes, size, raw.width, raw.height, raw.channels,
                                 limits->max_pixels, image, e);
    struct box area = box_of_area(options->area);
    return image_decode(bytes, size, limits->max_pixels, options->area.given ? &area : NULL, image,
                        e);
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

/* Frees the one that is not kept. Returns `replace`. */
static bool keep(struct ocr_result *result, struct ocr_result *other, bool replace)
{
    ocr_result_free(replace ? result : other);
    if (replace)
        *result = *other;
    return replace;
}

/* For when it is unclear whether the light or the dark part is the text. */
static bool try_reversed(struct reader *reader, struct ocr_result *result)
{
    struct ocr_result other;
    struct error ignored;
    return reader_read(reader, (struct view){.reversed = true}, &other, &ignored) == 0 &&
           keep(result, &other, is_better(&other, result));
}

static void cap_scores(struct ocr_result *result, float most)
{
    result->score = fminf(result->score, most);
    for (struct ocr_line *line = result->lines; line < result->lines + result->line_count; line++) {
        line->score = fminf(line->score, most);
        for (size_t i = 0; i < line->char_count; i++)
            line->chars[i].score = fminf(line->chars[i].score, most);
    }
}

/* Whether the area is a crop of one line that was given other margins. */
static bool was_reframed(const struct reader *reader, const struct ocr_line *line)
{
    const struct ocr_options *options = reader->request->options;
    int height = options->area.given ? options->area.y2 - options->area.y1 : reader->image->height;
    return options->layout != OCR_LAYOUT_LINE && height <= 2 * (line->y2 - line->y1);
}

/* A line that fits its pattern badly often has the wrong margins, or glyphs so wide that the
 * network takes one for two. The best of several looks is right more often than the first, but no
 * surer for having been picked: its score is held to the geometric mean of the two. */
static void try_other_views(struct reader *reader, bool reversed, struct ocr_result *result)
{
    static const struct view views[] = {
        {.framed = true}, {.snug = true, .squeeze = 1.0F / 5}, {.snug = true, .squeeze = 1.0F / 3}};
    float first_score = result->score;
    bool replaced = false;
    for (size_t i = 0; i < COUNT_OF(views) && !is_sure(result); i++) {
        struct view view = views[i];
        struct ocr_result other;
        struct error ignored;
        view.reversed = reversed;
        if ((!view.framed || was_reframed(reader, result->lines)) &&
            reader_read(reader, view, &other, &ignored) == 0)
            replaced |= keep(result, &other, other.line_count > 0 && other.score > result->score);
    }
    if (replaced)
        cap_scores(result, sqrtf(first_score * result->score));
}

static bool is_one_short_line(const struct ocr_result *result)
{
    const struct ocr_line *line = result->lines;
    return result->lines_found == 1 && result->line_count == 1 &&
           (line->x2 - line->x1) / OTHER_VIEWS_MAX_ASPECT < line->y2 - line->y1;
}

static int read_and_review(struct reader *reader, struct ocr_result *result, struct error *e)
{
    const struct ocr_options *options = reader->request->options;
    if (reader_read(reader, (struct view){0}, result, e) < 0)
        return -1;
    bool reversed = reader->doubtful && result->lines_found <= REVERSE_MAX_LINES &&
                    !is_sure(result) && try_reversed(reader, result);
    if (options->pattern && !options->compat && is_one_short_line(result))
        try_other_views(reader, reversed, result);
    result->times = reader->times;
    return 0;
}

int ocr_recognise(const struct ocr_request *request, const struct image *image,
                  struct runner *runner, struct ocr_result *result, struct error *e)
{
    *result = (struct ocr_result){0};
    struct pool pool = {0};
    struct decoder decoder;
    struct reader reader = {request, &decoder, image, .runner = runner};
    double start = clock_seconds();
    int status = make_decoder(request, &decoder, &pool, e);
    reader.times.search = clock_seconds() - start;
    if (status == 0)
        status = read_and_review(&reader, result, e);
    runner_trim(runner);
    pool_free(&pool);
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
