#include "ocr/review.h"

#include <math.h>

#define SURE_SCORE 0.9F
#define CLEAR_GAIN 0.05F
/* Further readings are only for small jobs. The aspect is a line's width over its height. */
enum { REVERSE_MAX_LINES = 3, OTHER_LOOKS_MAX_ASPECT = 32 };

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
static void try_reversed(struct pipeline *p, struct located *located, struct ocr_result *result)
{
    const struct look look = {.reversed = true};
    struct located reversed;
    struct ocr_result other;
    struct error ignored;
    bool better = pipeline_locate(p, look, &reversed, &ignored) == 0 &&
                  pipeline_read(p, look, &reversed, &other, &ignored) == 0 &&
                  keep(result, &other, is_better(&other, result));
    located_free(better ? located : &reversed);
    if (better)
        *located = reversed;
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
static bool was_reframed(const struct pipeline *p, const struct ocr_line *line)
{
    const struct ocr_options *options = p->request->options;
    int height = options->area.given ? options->area.y2 - options->area.y1 : p->picture->height;
    return options->layout != OCR_LAYOUT_LINE && height <= 2 * (line->y2 - line->y1);
}

/* A line that fits its pattern badly often has the wrong margins, or glyphs so wide that the
 * network takes one for two. The best of several looks is right more often than the first, but no
 * surer for having been picked: its score is held to the geometric mean of the two. */
static void try_other_looks(struct pipeline *p, struct located *located, struct ocr_result *result)
{
    static const struct look looks[] = {
        {.framed = true}, {.snug = true, .squeeze = 1.0F / 5}, {.snug = true, .squeeze = 1.0F / 3}};
    float first_score = result->score;
    bool replaced = false;
    for (size_t i = 0; i < COUNT_OF(looks) && !is_sure(result); i++) {
        struct look look = looks[i];
        struct located whole = {0};
        struct ocr_result other;
        struct error ignored;
        look.reversed = located->scene.polarity.reversed;
        bool ready = !look.framed || (was_reframed(p, result->lines) &&
                                      pipeline_locate(p, look, &whole, &ignored) == 0);
        if (ready && pipeline_read(p, look, look.framed ? &whole : located, &other, &ignored) == 0)
            replaced |= keep(result, &other, other.line_count > 0 && other.score > result->score);
        located_free(&whole);
    }
    if (replaced)
        cap_scores(result, sqrtf(first_score * result->score));
}

static bool is_one_short_line(const struct ocr_result *result)
{
    const struct ocr_line *line = result->lines;
    return result->lines_found == 1 && result->line_count == 1 &&
           (line->x2 - line->x1) / OTHER_LOOKS_MAX_ASPECT < line->y2 - line->y1;
}

void review(struct pipeline *p, struct located *located, struct ocr_result *result)
{
    const struct ocr_options *options = p->request->options;
    bool may_crop_again = options->pattern && !options->compat;
    bool doubtful = located->scene.polarity.doubtful;
    if (!may_crop_again) /* a large picture's ink need not be held twice */
        located_free(located);
    if (doubtful && result->lines_found <= REVERSE_MAX_LINES && !is_sure(result))
        try_reversed(p, located, result);
    if (may_crop_again && is_one_short_line(result))
        try_other_looks(p, located, result);
}
