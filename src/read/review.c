#include "read/review.h"

#include "read/ballot.h"
#include "text/choices.h"

/* In thicknesses. A longer run is nearly always unsure somewhere, and costs too much to read again.
 */
#define LONGEST_REVIEWED 32
#define LIKELY_RIGHT 0.5F /* from this score on, another look seldom changes the text */
#define CLEAR_POLARITY 0.99F
#define TALLEST_CHARACTER 2.5 /* such as a 1 */

/* With no margins, a look has those of the model. Each list ends with {0}. */
static const struct look raw_looks[] = {
    {.width_percent = 100, .evened = true},
    {.width_percent = 100, .extends = true},
    {.width_percent = 100, .grey = GREY_DISTANCE},
    {{90, 10}, .width_percent = 100},
    {.width_percent = 0},
};
/* For the models that know only dark text on white. They may take a wide glyph for two. */
static const struct look ink_looks[] = {
    {.width_percent = 100, .grey = GREY_DISTANCE},
    {{84, 15}, .width_percent = 100},
    {{84, 15}, .width_percent = 80},
    {{84, 15}, .width_percent = 67},
    {.width_percent = 0},
};

_Static_assert(MAX(COUNT_OF(raw_looks), COUNT_OF(ink_looks)) < BALLOT_MAX_READINGS,
               "with the first and a rival");

static void swap(struct reading *a, struct reading *b)
{
    const struct reading held = *a;
    *a = *b;
    *b = held;
}

/* For a model of dark text, which of light and dark is the text is only a guess in a close crop. */
static int read_either_way(struct reader *reader, const struct run *run, struct look look,
                           struct reading *out, struct error *e)
{
    if (reading_make(reader, run, look, out, e) < 0)
        return -1;
    if (!reader->model->spec.dark_on_white || reader->scene->letter.mode != LETTER_AUTO ||
        out->text.score >= CLEAR_POLARITY)
        return 0;
    struct reading other;
    look.reversed = true;
    const int status = reading_make(reader, run, look, &other, e);
    if (other.text.score >= CLEAR_POLARITY && 2 * other.text.count >= out->text.count &&
        other.text.count > (out->text.count == 0))
        swap(out, &other);
    reading_free(&other);
    return status;
}

int review_begin(struct reader *reader, const struct run *run, struct reading *out, struct error *e)
{
    const struct look usual = look_as_usual(reader->model);
    if (!run_is_upright(run))
        return read_either_way(reader, run, usual, out, e);
    enum { STANDING, STACKED, CLOCKWISE, ANTICLOCKWISE, WAYS };
    struct run ways[WAYS] = {*run, *run, *run, *run};
    ways[STANDING].along = (struct corner){run->along.y, 0 - run->along.x};
    ways[STANDING].length = run->thickness;
    ways[STANDING].thickness = run->length;
    ways[ANTICLOCKWISE].along = (struct corner){-run->along.x, -run->along.y};
    *out = (struct reading){0};
    int status = 0, way = run->length < TALLEST_CHARACTER * run->thickness ? STANDING : STACKED;
    for (; status == 0 && way < WAYS && out->text.mean_score < SURE_SCORE; way++) {
        struct look look = usual;
        struct reading other;
        look.stacked = way == STACKED;
        status = read_either_way(reader, &ways[way], look, &other, e);
        /* One character is read as it stands: on its side, a 1 is a sure dash. */
        if (other.text.mean_score > out->text.mean_score &&
            (other.text.count > 1 || way == STANDING))
            swap(out, &other);
        reading_free(&other);
    }
    return status;
}

/* A failure counts as a match, so that it is met again, and reported, with this very reading. */
static bool matches_a_choice(const struct reader *reader, const struct reading *reading)
{
    const struct labels *labels = reader->model->labels;
    struct ocr_result trial = {0};
    struct error ignored;
    trial.text = decoded_string(labels, &reading->text, &trial.pool);
    bool matches = !trial.text ||
                   choices_match(reader->choices, labels, reading->lattice, &trial, &ignored) < 0 ||
                   trial.match == OCR_MATCHED;
    ocr_result_free(&trial);
    return matches;
}

bool review_is_needless(const struct reader *reader, const struct reading *reading)
{
    /* A surer reading need not be nearer to any of the choices. */
    return reading->text.score >= SURE_SCORE || reader->scene->letter.compat ||
           (reader->choices->count > 0 && reading->text.count > 0 &&
            matches_a_choice(reader, reading));
}

/* Whether it would show the model anything new. */
static bool is_of_use(const struct reader *reader, const struct run *run, struct look look)
{
    const struct scene *scene = reader->scene;
    const struct model_spec *spec = &reader->model->spec;
    if (look.grey != GREY_CONTRAST)
        return scene->letter.mode == LETTER_AUTO && scene->surface.channels >= 3 &&
               spec_channel_count(spec) == 1;
    if (look.extends) {
        const struct run frame = crop_frame(run, spec->margins);
        return !box_holds(image_box(&scene->surface), run_bounds(&frame));
    }
    return run->is_tight || !look.margins.ink_percent;
}

static int cast_look(struct reader *reader, const struct run *run, struct look look,
                     struct ballot *ballot, struct error *e)
{
    if (review_is_needless(reader, ballot_leader(ballot)))
        return 0;
    struct reading other;
    look.margins = look.margins.ink_percent ? look.margins : reader->model->spec.margins;
    look.stacked = ballot->first.look.stacked;
    look.reversed = ballot->first.look.reversed;
    const int status = reading_make(reader, run, look, &other, e);
    if (status == 0)
        ballot_cast(ballot, &other);
    reading_free(&other);
    return status < 0 && e->cause != ERR_TOO_LARGE ? -1 : 0;
}

/* A model of dark text needs all its looks, however many runs there are. Few lines can be evened,
 * and the others do not reach the network. */
static bool is_worth_its_time(const struct reader *reader, const struct ballot *ballot,
                              struct look look)
{
    if (look.evened)
        return !ballot->first.look.stacked;
    return !reader->is_hurried || reader->model->spec.dark_on_white ||
           (look.margins.ink_percent && ballot->first.text.score < LIKELY_RIGHT);
}

int review_finish(struct reader *reader, struct reading *reading, const struct run *rival,
                  struct error *e)
{
    const struct run run = reading->run;
    if (run.length == 0 || review_is_needless(reader, reading))
        return 0;
    struct ballot ballot;
    ballot_open(&ballot, reading);
    int status = rival ? cast_look(reader, rival, look_as_usual(reader->model), &ballot, e) : 0;
    const struct look *look = reader->model->spec.dark_on_white ? ink_looks : raw_looks;
    for (; status == 0 && look->width_percent && run.length < LONGEST_REVIEWED * run.thickness;
         look++)
        if (is_of_use(reader, &run, *look) && is_worth_its_time(reader, &ballot, *look))
            status = cast_look(reader, &run, *look, &ballot, e);
    ballot_close(&ballot, reading);
    return status;
}
