#include "ocr/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/resize.h"
#include "sys/clock.h"
#include "text/choices.h"

/* A longer line is nearly always unsure somewhere, and costs too much to read again. */
#define REVIEW_MAX_ASPECT 32
/* In nats: what another look must gain, and more for each character that it lacks. */
#define CLEAR_GAIN 0.1F
#define WORTH_OF_A_CHAR 0.3F
#define LEAST_SCORE 1e-6F

/* A second look, as changes to the model's usual one. */
struct variation {
    enum { FOR_RAW, FOR_INK } use; /* models of dark text on white have their own */
    int width_percent;
    struct look look; /* with no margins, those of the model */
};

static const struct variation usual = {.width_percent = 100};
static const struct variation variations[] = {
    {FOR_RAW, 100, .look.extends = true},
    {FOR_RAW, 125, .look.extends = false},
    {FOR_RAW, 100, .look.grey = GREY_DISTANCE},
    {FOR_RAW, 100, .look.margins = {90, 10}},
    {FOR_INK, 100, .look.reversed = true},
    {FOR_INK, 100, .look.grey = GREY_DISTANCE},
    {FOR_INK, 100, .look.margins = {84, 15}},
    /* They may take a wide glyph for two. */
    {FOR_INK, 80, .look.margins = {84, 15}},
    {FOR_INK, 67, .look.margins = {84, 15}},
};

void reader_lap(struct reader *reader, double *stage)
{
    double now = clock_seconds();
    *stage += now - reader->lap_start;
    reader->lap_start = now;
}

struct reader reader_for_thread(const struct reader *owner, struct runner *runner)
{
    return (struct reader){owner->request, runner, owner->decoder, owner->scene,
                           .lap_start = clock_seconds()};
}

void reader_lap_shared(struct reader *reader, const struct ocr_times *spent, size_t count)
{
    double lap = 0, prepare = 0, network = 0, search = 0;
    reader_lap(reader, &lap);
    for (size_t i = 0; i < count; i++) {
        prepare += spent[i].prepare;
        network += spent[i].network;
        search += spent[i].search;
    }
    const double all = prepare + network + search, scale = all > 0 ? lap / all : 0;
    reader->times.prepare += prepare * scale;
    reader->times.network += network * scale;
    reader->times.search += search * scale;
}

static void sum_up(struct reading *reading)
{
    float least = 1, sum = 0;
    for (int i = 0; i < reading->count; i++) {
        least = fminf(least, reading->chars[i].score);
        sum += reading->chars[i].score;
    }
    reading->score = reading->count ? least : 0;
    reading->mean_score = sum / (float)MAX(reading->count, 1);
}

static int decode(struct reader *reader, struct frames *frames, struct reading *out,
                  struct error *e)
{
    const struct model *model = reader->request->model;
    const struct ocr_options *options = reader->request->options;
    struct guess *path = malloc(frames->count * sizeof *path);
    out->chars = malloc(frames->count * sizeof *out->chars);
    int count = path && out->chars ? decoder_run(&reader->decoder, frames, path, out->chars, e)
                                   : fail_no_memory(e);
    out->count = MAX(count, 0);
    out->glyphs = ctc_count_glyphs(model, frames);
    out->forced = count > 0 && options->pattern && ctc_path_is_forced(model, frames, path);
    free(path);
    sum_up(out);
    if (count > 0 && (options->choices.count > 0 || options->find.count > 0))
        return evidence_add_line(&out->evidence, model, frames, e);
    return MIN(count, 0);
}

static int run_and_decode(struct reader *reader, const struct model_spec *spec, struct reading *out,
                          struct error *e)
{
    float *input = malloc(sizeof *input * out->columns * spec->height * spec_channel_count(spec));
    if (!input)
        return fail_no_memory(e);
    crop_to_tensor(&out->crop, spec, out->columns, input);
    reader_lap(reader, &reader->times.prepare);
    struct frames frames;
    runner_keep_to_floats(reader->runner, reader->request->options->compat);
    /* An alphabet or a pattern may have to choose among the unlikely. */
    runner_drop_unlikely(reader->runner, reader->decoder.way == DECODE_FREE ||
                                             reader->decoder.way == DECODE_COMPAT);
    int status = model_run(reader->request->model, reader->runner, input, out->columns, &frames, e);
    reader_lap(reader, &reader->times.network);
    if (status == 0)
        status = decode(reader, &frames, out, e);
    reader_lap(reader, &reader->times.search);
    free(input);
    return status;
}

static int read_as(struct reader *reader, const struct region *region, bool tight,
                   const struct variation *variation, struct reading *out, struct error *e)
{
    const struct ocr_request *request = reader->request;
    struct model_spec spec = request->model->spec;
    if (request->options->compat) {
        spec.stretch = false;
        spec.widen_percent = 100;
    }
    struct look look = variation->look;
    if (tight && !look.margins.ink_percent)
        look.margins = spec.margins;
    *out = (struct reading){0};
    if (crop_region(&reader->scene, region, &spec, look, &out->crop, e) < 0)
        return -1;
    const size_t width = resize_width(&out->crop.pixels, spec.height);
    if (width > request->limits->max_columns)
        return fail(e, ERR_TOO_LARGE,
                    "a line is %zu columns wide at a height of %d; the limit is %zu "
                    "(max_columns), so read it in parts with 'area'",
                    width, spec.height, request->limits->max_columns);
    const long columns =
        lround((double)width * spec.widen_percent * variation->width_percent / 1e4);
    out->columns = columns < request->model->min_columns ? 0 : (int)columns;
    int status = out->columns ? run_and_decode(reader, &spec, out, e) : 0;
    if (!request->options->preview)
        image_free(&out->crop.pixels);
    return status;
}

int reading_make(struct reader *reader, const struct region *region, bool tight,
                 struct reading *out, struct error *e)
{
    return read_as(reader, region, tight, &usual, out, e);
}

char *reading_text(const struct reading *reading, const struct labels *labels, struct pool *pool)
{
    size_t bytes = 1;
    for (int i = 0; i < reading->count; i++)
        bytes += strlen(decoded_text(labels, &reading->chars[i]));
    char *text = pool_alloc(pool, bytes, 1), *end = text;
    for (int i = 0; text && i < reading->count; i++)
        end = stpcpy(end, decoded_text(labels, &reading->chars[i]));
    return text;
}

/* A failure counts as a match, so that it is met again, and reported, with this very reading. */
static bool matches_a_choice(const struct ocr_request *request, const struct reading *reading)
{
    const struct labels *labels = request->model->labels;
    struct evidence evidence = reading->evidence;
    struct ocr_result trial = {0};
    struct error ignored;
    trial.text = reading_text(reading, labels, &trial.pool);
    bool matches =
        !trial.text ||
        choices_match(&request->options->choices, labels, &evidence, &trial, &ignored) < 0 ||
        trial.match == OCR_MATCHED;
    ocr_result_free(&trial);
    return matches;
}

bool reading_is_settled(const struct reader *reader, const struct reading *reading)
{
    const struct ocr_options *options = reader->request->options;
    /* A surer reading need not be nearer to any of the choices. */
    return reading->score >= SURE_SCORE || options->compat ||
           (options->choices.count > 0 && matches_a_choice(reader->request, reading));
}

static bool has_same_text(const struct reading *a, const struct reading *b)
{
    int same = 0;
    while (same < MIN(a->count, b->count) && a->chars[same].label == b->chars[same].label)
        same++;
    return same == MAX(a->count, b->count);
}

/* The log of the chance that all its characters are right. */
static float log_chance(const struct reading *reading)
{
    float sum = 0;
    for (int i = 0; i < reading->count; i++)
        sum += logf(reading->chars[i].score + LEAST_SCORE);
    return sum;
}

static bool is_better(const struct reading *other, const struct reading *kept)
{
    if (kept->count == 0 || other->count == 0)
        return other->score >= SURE_SCORE;
    /* Leaving characters out is an easy way to be sure. */
    int sure = 0;
    for (int i = 0; i < kept->count; i++)
        sure += kept->chars[i].score >= SURE_SCORE;
    const float fewer = (float)(kept->count - other->count);
    return other->count >= sure &&
           log_chance(other) - log_chance(kept) > CLEAR_GAIN + WORTH_OF_A_CHAR * fewer;
}

void reading_keep_better(struct reading *kept, struct reading *other)
{
    if (!is_better(other, kept)) {
        reading_free(other);
        return;
    }
    /* The best of several looks is right more often than the first, but no surer for having been
     * picked. If they disagree, its score is held to the geometric mean of the two. */
    if (kept->count > 0 && !has_same_text(kept, other))
        for (int i = 0; i < other->count; i++)
            other->chars[i].score = fminf(other->chars[i].score, sqrtf(kept->score * other->score));
    sum_up(other);
    other->row = kept->row;
    reading_free(kept);
    *kept = *other;
}

/* Whether it suits the model, and would show it anything new. */
static bool is_of_use(const struct reader *reader, const struct variation *variation, bool tight,
                      const struct crop *first)
{
    const struct look *look = &variation->look;
    if (reader->has_many_runs && variation->use == FOR_RAW && !look->margins.ink_percent)
        return false;
    if (reader->request->model->spec.dark_on_white != (variation->use == FOR_INK))
        return false;
    if (variation->use == FOR_RAW && look->grey != GREY_CONTRAST &&
        spec_channel_count(&reader->request->model->spec) > 1)
        return false;
    if (look->reversed || look->grey != GREY_CONTRAST)
        return reader->scene.letter.mode == LETTER_AUTO &&
               (look->reversed || reader->scene.surface.channels >= 3);
    if (look->extends)
        return first->cut_short;
    return tight || !look->margins.ink_percent;
}

int reading_review(struct reader *reader, const struct region *region, bool tight,
                   struct reading *reading, struct error *e)
{
    if (reading->columns > REVIEW_MAX_ASPECT * reader->request->model->spec.height)
        return 0;
    const struct crop first = reading->crop;
    for (size_t i = 0; i < COUNT_OF(variations); i++) {
        if (!is_of_use(reader, &variations[i], tight, &first))
            continue;
        if (reading_is_settled(reader, reading))
            break;
        if (stop_check(reader->request->stop, e) < 0)
            return -1;
        struct reading other;
        if (read_as(reader, region, tight, &variations[i], &other, e) < 0) {
            reading_free(&other);
            return e->cause == ERR_NO_MEMORY ? -1 : 0;
        }
        reading_keep_better(reading, &other);
    }
    return 0;
}

void reading_free(struct reading *reading)
{
    image_free(&reading->crop.pixels);
    free(reading->chars);
    evidence_free(&reading->evidence);
    *reading = (struct reading){0};
}
