#include "ocr/review.h"

#include "ocr/ballot.h"
#include "text/choices.h"

/* A longer line is nearly always unsure somewhere, and costs too much to read again. */
#define REVIEW_MAX_ASPECT 32

/* A second look, as changes to the model's usual one. */
struct variation {
    enum { FOR_RAW, FOR_INK } use; /* models of dark text on white have their own */
    int width_percent;
    struct look look; /* with no margins, those of the model */
};

static const struct variation variations[] = {
    {FOR_RAW, 100, .look.extends = true},
    {FOR_RAW, 125, .look.extends = false},
    {FOR_RAW, 100, .look.grey = GREY_DISTANCE},
    {FOR_RAW, 100, .look.margins = {90, 10}},
    {FOR_RAW, 85, .look.extends = true},
    {FOR_INK, 100, .look.reversed = true},
    {FOR_INK, 100, .look.grey = GREY_DISTANCE},
    {FOR_INK, 100, .look.margins = {84, 15}},
    /* They may take a wide glyph for two. */
    {FOR_INK, 80, .look.margins = {84, 15}},
    {FOR_INK, 67, .look.margins = {84, 15}},
};

_Static_assert(COUNT_OF(variations) + 2 <= BALLOT_MAX_READINGS, "with the first and a rival");

/* A failure counts as a match, so that it is met again, and reported, with this very reading. */
static bool matches_a_choice(const struct ocr_request *request, const struct reading *reading)
{
    const struct labels *labels = request->model->labels;
    struct ocr_result trial = {0};
    struct error ignored;
    trial.text = reading_text(reading, labels, &trial.pool);
    bool matches =
        !trial.text ||
        choices_match(&request->options->choices, labels, reading->lattice, &trial, &ignored) < 0 ||
        trial.match == OCR_MATCHED;
    ocr_result_free(&trial);
    return matches;
}

bool review_is_needless(const struct reader *reader, const struct reading *reading)
{
    const struct ocr_options *options = reader->request->options;
    /* A surer reading need not be nearer to any of the choices. */
    return reading->score >= SURE_SCORE || options->compat ||
           (options->choices.count > 0 && matches_a_choice(reader->request, reading));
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
    if (look->extends && variation->width_percent == 100)
        return first->cut_short;
    return tight || !look->margins.ink_percent;
}

static int look_again(struct reader *reader, const struct region *region, bool tight,
                      struct ballot *ballot, struct error *e)
{
    if (ballot->first.columns > REVIEW_MAX_ASPECT * reader->request->model->spec.height)
        return 0;
    for (const struct variation *v = variations; v < variations + COUNT_OF(variations); v++) {
        if (!is_of_use(reader, v, tight, &ballot->first.crop))
            continue;
        if (review_is_needless(reader, ballot_leader(ballot)))
            break;
        if (stop_check(reader->request->stop, e) < 0)
            return -1;
        struct reading other;
        if (reading_make_as(reader, region, tight, v->look, v->width_percent, &other, e) < 0) {
            reading_free(&other);
            return e->cause == ERR_NO_MEMORY ? -1 : 0;
        }
        ballot_cast(ballot, &other);
    }
    return 0;
}

int review_reading(struct reader *reader, const struct region *region, bool tight,
                   struct reading *reading, struct reading *rival, struct error *e)
{
    if (review_is_needless(reader, reading))
        return 0;
    struct ballot ballot;
    ballot_open(&ballot, reading);
    if (rival)
        ballot_cast(&ballot, rival);
    const int status = look_again(reader, region, tight, &ballot, e);
    ballot_close(&ballot, reading);
    return status;
}
