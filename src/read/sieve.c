#include "read/sieve.h"

#include "text/words.h"

/* The detector's doubt times the recogniser's, up to which a run is text. An icon looks like one
 * character or a few signs, but seldom like a digit. */
#define DOUBT_OF_WORDS 0.1F
#define DOUBT_OF_SIGN 0.015F
#define LEAST_SCORE 0.45F
/* A script that the network lacks has no score, but several characters. */
#define SEVERAL_GLYPHS 3
#define SURE_RUN 0.97F
#define LEGIBLE 0.7F
/* In thicknesses, along a row. */
#define NEAR_GAP 1.0
#define COMPANY_GAP 2.5
#define SPACED_PITCH 1.25 /* from one capital to the next */
#define LEAST_RIVAL 0.03F
#define UNSEEN_CHANCE 0.3F

bool sieve_passes(const struct labels *labels, const struct reading *reading)
{
    const struct decoded *text = &reading->text;
    const float sureness = reading->run.sureness;
    int letters = 0, digits = 0;
    for (int i = 0; i < text->count; i++) {
        letters += is_word_code(labels->code[text->chars[i].label]);
        digits += is_digit_code(labels->code[text->chars[i].label]);
    }
    const bool is_dash = text->count == 1 && labels->code[text->chars->label] == '-';
    const float most = letters > 1 || digits || is_dash ? DOUBT_OF_WORDS : DOUBT_OF_SIGN;
    return text->count > 0 &&
           (reading->has_company || (text->glyphs >= SEVERAL_GLYPHS && sureness >= SURE_RUN) ||
            (text->mean_score >= LEAST_SCORE && (1 - sureness) * (1 - text->mean_score) <= most));
}

/* These two are quick, and spare most of a screen's pairs the exact tests. */
static bool may_share_a_row(const struct run *a, const struct run *b)
{
    return fabs(run_place(a, b->middle).y) <= a->thickness + b->thickness;
}

static bool may_meet(const struct run *a, const struct run *b)
{
    const double reach = (fabs(a->along.y) * a->length + a->thickness) +
                         (fabs(b->along.y) * b->length + b->thickness);
    return 2 * fabs(a->middle.y - b->middle.y) <= reach;
}

/* In thicknesses; infinite if the two are not of one row and about one size. */
static double gap_between(const struct run *a, const struct run *b)
{
    const struct corner at = run_place(a, b->middle);
    const double thickness = fmax(a->thickness, b->thickness);
    if (a == b || 3 * fabs(at.y) > thickness || 2 * fmin(a->thickness, b->thickness) < thickness)
        return INFINITY;
    return (fabs(at.x) - (a->length + b->length) / 2) / thickness;
}

enum lone_kind { LONE_OTHER, LONE_SQUARE, LONE_DIGIT, LONE_CAPITAL };

static enum lone_kind kind_of(uint32_t code)
{
    if (is_square_code(code) && code != U'ー')
        return LONE_SQUARE;
    return is_digit_code(code)          ? LONE_DIGIT
           : code >= 'A' && code <= 'Z' ? LONE_CAPITAL
                                        : LONE_OTHER;
}

/* Of a single character or of capitals that stand far apart. */
static enum lone_kind kind_of_company(const struct labels *labels, const struct reading *reading)
{
    const struct decoded *text = &reading->text;
    int capitals = 0, spaces = 0;
    for (const struct ctc_char *c = text->chars; c < text->chars + text->count; c++) {
        capitals += kind_of(labels->code[c->label]) == LONE_CAPITAL;
        spaces += labels->code[c->label] == ' ';
    }
    if (text->count == 0 || text->mean_score < LEGIBLE)
        return LONE_OTHER;
    if (text->count == 1)
        return kind_of(labels->code[text->chars->label]);
    const double pitches = reading->run.length / reading->run.thickness - 1;
    return capitals + spaces == text->count && pitches > SPACED_PITCH * (capitals - 1)
               ? LONE_CAPITAL
               : LONE_OTHER;
}

/* A flat character, such as 二, counts as a square. */
static bool are_company(const struct run *a, const struct run *b)
{
    struct run square = *b;
    square.thickness = fmax(b->thickness, b->length < 2 * b->thickness ? b->length : 0);
    return a != b && fmin(gap_between(a, b), gap_between(a, &square)) < COMPANY_GAP;
}

/* One stroke may be 一 or a dash, and I, 1 or a bar. In a row of single characters, as a calendar
 * or a spaced title has, it is of its neighbour's kind. Its score stays as low as it was. */
static void keep_company(const struct labels *labels, struct reading *lone,
                         const struct reading *all, size_t count)
{
    enum lone_kind kind = LONE_OTHER;
    double least = INFINITY;
    for (const struct reading *r = all; r < all + count; r++) {
        const double distance = fabs(run_place(&lone->run, r->run.middle).x) - r->run.length / 2;
        if (distance < least && are_company(&lone->run, &r->run) &&
            kind_of_company(labels, r) != LONE_OTHER)
            least = distance, kind = kind_of_company(labels, r);
    }
    struct ctc_char *c = lone->text.chars;
    const struct lattice_frame *frame = &lone->lattice->frames[c->first];
    for (int i = 0; kind != LONE_OTHER && i < frame->count; i++) {
        const struct chance rival = frame_chances(frame)[i];
        if (rival.probability >= LEAST_RIVAL && kind_of(labels->code[rival.label]) == kind &&
            (!c->set || charset_has(c->set, rival.label))) {
            c->label = rival.label;
            lone->has_company = true;
            return;
        }
    }
}

/* Of two readings of the same ink, the larger stays if it is legible. */
static bool is_outdone(const struct labels *labels, const struct reading *reading,
                       const struct reading *all, size_t count)
{
    const struct run *run = &reading->run;
    for (const struct reading *r = all; r < all + count; r++) {
        if (!may_meet(run, &r->run))
            continue;
        const bool is_larger = r->run.length * r->run.thickness > run->length * run->thickness;
        const struct run *outer = is_larger ? &r->run : run, *inner = is_larger ? run : &r->run;
        const struct corner at = run_place(outer, inner->middle);
        if (r == reading || 2 * fabs(at.y) + inner->thickness / 3 > outer->thickness ||
            2 * fabs(at.x) + inner->length / 3 > outer->length || !sieve_passes(labels, r))
            continue;
        const struct decoded *large = is_larger ? &r->text : &reading->text;
        const struct decoded *small = is_larger ? &reading->text : &r->text;
        /* A column that crosses whole words is a list of them. */
        const bool is_list = run_is_upright(outer) && !run_is_upright(inner) && small->count > 1 &&
                             small->mean_score >= LEGIBLE && inner->length < 1.5 * outer->thickness;
        const bool large_stays = large->mean_score >= LEGIBLE && !is_list;
        if (is_larger ? large_stays : !large_stays && small->mean_score >= LEGIBLE)
            return true;
    }
    return false;
}

/* What was left out may have been a character of the text beside it. Among characters that stand
 * alone, even one in which the recogniser saw nothing. */
static void cast_doubt(const struct labels *labels, const struct reading *dropped,
                       struct reading *all, size_t count)
{
    const float chance = dropped->run.sureness * dropped->text.mean_score;
    for (struct reading *r = all; r < all + count; r++) {
        if (!may_share_a_row(&dropped->run, &r->run))
            continue;
        const enum lone_kind kind =
            are_company(&dropped->run, &r->run) ? kind_of_company(labels, r) : LONE_OTHER;
        if (kind == LONE_SQUARE || kind == LONE_CAPITAL)
            reading_cap_scores(r, 1 - fmaxf(chance, UNSEEN_CHANCE * dropped->run.sureness));
        else if (dropped->text.count > 0 && gap_between(&dropped->run, &r->run) < NEAR_GAP)
            reading_cap_scores(r, 1 - chance);
    }
}

size_t sieve_readings(const struct labels *labels, struct reading *readings, size_t count)
{
    struct reading *const end = readings + count;
    for (struct reading *r = readings; r < end; r++)
        if (r->text.count == 1 && (r->text.score < LEGIBLE || !sieve_passes(labels, r)))
            keep_company(labels, r, readings, count);
    for (struct reading *r = readings; r < end; r++)
        if (is_outdone(labels, r, readings, count))
            reading_free(r);
    for (struct reading *r = readings; r < end; r++)
        if (r->lattice && !sieve_passes(labels, r))
            cast_doubt(labels, r, readings, count);
    size_t kept = 0;
    for (struct reading *r = readings; r < end; r++) {
        if (!sieve_passes(labels, r)) {
            reading_free(r);
            continue;
        }
        reading_cap_scores(r, r->run.sureness * (r->text.count == 1 ? r->text.score : 1));
        readings[kept++] = *r;
    }
    return kept;
}
