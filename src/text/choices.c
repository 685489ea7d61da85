#include "text/choices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "model/lookalike.h"
#include "text/align.h"
#include "text/sighting.h"

enum {
    MAX_CANDIDATES = 5,
    MAX_WORK = 1 << 24,         /* steps: some tenths of a second */
    SPELLING_WORK = 2,          /* for each character of a choice */
    MAX_READ = 2 * SYMBOLS_MAX, /* a longer text is near no choice */
    MAX_FRAMES = 16384,         /* and so is one of more frames */
};

/* Costs, in nats. The winner must lead by odds of 20 to 1, and by more the worse it fits itself. */
#define LEAD 3.0F
/* How far the frames may speak against a match: a little more for each character that agrees. */
#define MISFIT_BASE 3.0F
#define MISFIT_PER_CHARACTER 0.75F
#define MISFIT_MOST 11.0F /* less than it costs to go against a frame that is sure */
/* A choice that costs more is neither a winner nor a rival. */
#define HOPELESS (2 * MISFIT_MOST + LEAD)
/* For a character that the model lacks, by how sure the network was of something else. */
#define UNKNOWN_LEAST_COST 0.5F
#define UNKNOWN_MOST_COST 3.5F

struct weight {
    float cost;
    float excused; /* the part of it that is only for characters that the model lacks */
};

struct choice {
    const char *text;
    struct weight weight;
    int distance; /* edits, from the text as read */
    int length, unknown;
};

struct text {
    struct symbol symbols[MAX_READ];
    int length;
};

struct matcher {
    const struct labels *labels;
    struct text read;
    struct frame_odds *frames;
    int frame_count;
    struct aligner aligner;
    /* What the aligner is at. */
    struct text text;
    enum strictness strictness;
    const struct frame_odds *at;
};

/* White space is left out, but for the spaces of a strict text. */
static void spell(const struct labels *labels, const char *string, enum strictness strictness,
                  struct text *out)
{
    uint32_t codes[SYMBOLS_MAX];
    out->length = 0;
    for (int i = 0, count = symbols_decode(string, codes); i < count; i++)
        if (narrow_form(codes[i]) > ' ' ||
            (strictness == STRICT && codes[i] == ' ' && labels->space))
            out->symbols[out->length++] = symbol_of(labels, codes[i]);
}

/* The text as read is in the order of the screen already. */
static void copy_read(const char *string, struct text *out)
{
    uint32_t code;
    for (size_t n; out->length < MAX_READ &&
                   (n = utf8_decode(string, strnlen(string, UTF8_MAX_BYTES), &code));
         string += n)
        if (narrow_form(code) > ' ')
            out->symbols[out->length++].code = code;
}

static float unknown_cost(const struct labels *labels, const struct frame_odds *odds)
{
    const bool is_empty = odds->seen == BLANK || odds->seen == labels->space;
    const float cost = is_empty ? frame_cost(odds, odds->frame->unknown) + UNKNOWN_LEAST_COST
                       : odds->seen < 0 ? 0
                                        : frame_cost(odds, 1 - odds->best);
    return fminf(fmaxf(cost, UNKNOWN_LEAST_COST), UNKNOWN_MOST_COST);
}

static void price_symbol(void *context, int place, struct align_prices *out)
{
    const struct matcher *m = context;
    const struct symbol *symbol = &m->text.symbols[place];
    const struct sighting seen = symbol_sight(m->labels, m->at, symbol, m->strictness);
    struct align_reading *reading = out->readings;
    *reading = (struct align_reading){(int)symbol->code, seen.source, seen.cost, .hold = seen.cost};
    out->blank = m->at->blank_cost[m->strictness];
    if (symbol->kind == SYMBOL_KNOWN)
        return;
    /* One that the model lacks pays once, and again for each further character that it swallows. */
    const float cost = unknown_cost(m->labels, m->at);
    const int now = m->at->seen, before = m->at > m->frames ? m->at[-1].seen : BLANK;
    reading->hold = now != before && now != BLANK && now != m->labels->space ? 2 * cost : 0;
    reading->enter = symbol->kind == SYMBOL_UNKNOWN ? cost : fminf(seen.cost, 2 * cost);
    reading->excused = symbol->kind == SYMBOL_UNKNOWN ? cost : 0;
}

/* The best path that spells the text, which stays in the matcher. Its cost is INFINITY if what is
 * not excused passes `limit`. */
static struct weight weigh(struct matcher *m, const char *string, enum strictness strictness,
                           float limit)
{
    spell(m->labels, string, strictness, &m->text);
    m->strictness = strictness;
    aligner_start(&m->aligner, NULL, m->text.length);
    aligner_open(&m->aligner, 0, 0);
    for (m->at = m->frames; m->at < m->frames + m->frame_count; m->at++)
        if (!aligner_step(&m->aligner, m->at->blank_cost[strictness], limit, NULL))
            break;
    const struct align_path path = aligner_close(&m->aligner);
    return (struct weight){path.cost, path.excused};
}

static uint32_t plain_form(uint32_t code)
{
    code = narrow_form(code);
    return code >= 'a' && code <= 'z' ? code - 'a' + 'A' : code;
}

static int edit_distance(const struct text *a, const struct text *b)
{
    int row[MAX_READ + 1];
    row[0] = 0;
    for (int j = 1; j <= b->length; j++)
        row[j] = j;
    for (int i = 0; i < a->length; i++) {
        uint32_t code = plain_form(a->symbols[i].code);
        int diagonal = row[0]++;
        for (int j = 0; j < b->length; j++) {
            int changed = diagonal + (code != plain_form(b->symbols[j].code));
            diagonal = row[j + 1];
            row[j + 1] = MIN(changed, MIN(row[j], diagonal) + 1);
        }
    }
    return row[b->length];
}

static struct choice examine(struct matcher *m, const char *string)
{
    struct choice choice = {string, .weight = weigh(m, string, LENIENT, HOPELESS)};
    choice.distance = edit_distance(&m->text, &m->read);
    choice.length = m->text.length;
    /* The steps of an edit distance are cheaper. */
    m->aligner.work += (size_t)choice.length * (SPELLING_WORK + m->read.length / 16);
    for (int i = 0; i < choice.length; i++)
        choice.unknown += m->text.symbols[i].kind == SYMBOL_UNKNOWN;
    /* It would fit any picture of its length. */
    if (2 * choice.unknown > choice.length || choice.length == 0)
        choice.weight = (struct weight){INFINITY, 0};
    return choice;
}

static int compare_choices(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    if (a->weight.cost != b->weight.cost)
        return a->weight.cost < b->weight.cost ? -1 : 1;
    return a->distance != b->distance ? a->distance - b->distance : strcmp(a->text, b->text);
}

/* Best first, and each only once. Returns their count. */
static size_t rank(struct choice *choices, size_t count)
{
    qsort(choices, count, sizeof *choices, compare_choices);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || strcmp(choices[kept - 1].text, choices[i].text) != 0)
            choices[kept++] = choices[i];
    return kept;
}

static float misfit(const struct choice *choice)
{
    return choice->weight.cost - choice->weight.excused;
}

static bool fits(const struct choice *choice)
{
    float allowed = MISFIT_BASE + MISFIT_PER_CHARACTER * (float)(choice->length - choice->unknown);
    return misfit(choice) <= fminf(allowed, MISFIT_MOST);
}

/* Among choices that differ in look-alikes, case or spaces, the network may still be sure. If so,
 * this moves the winner to the front. */
static bool settle_strictly(struct matcher *m, struct choice *tied, size_t count)
{
    size_t winner = 0;
    float best = INFINITY, second = INFINITY;
    for (size_t i = 0; i < count && m->aligner.work <= MAX_WORK; i++) {
        float cost = weigh(m, tied[i].text, STRICT, HOPELESS).cost;
        second = fminf(second, fmaxf(cost, best));
        if (cost < best) {
            best = cost;
            winner = i;
        }
    }
    if (!(best <= LEAD && second >= 2 * best + LEAD) || m->aligner.work > MAX_WORK)
        return false;
    struct choice first = tied[0];
    tied[0] = tied[winner];
    tied[winner] = first;
    return true;
}

/* Whether the text as read is half a choice or more, and just as close to another. */
static bool lies_between(const struct matcher *m, const struct choice *choices, size_t count)
{
    int least = MAX_READ, holders = 0;
    for (size_t i = 0; i < count; i++) {
        if (2 * choices[i].distance > MAX(choices[i].length, m->read.length))
            continue;
        if (choices[i].distance < least)
            holders = 0;
        least = MIN(least, choices[i].distance);
        holders += choices[i].distance == least;
    }
    return holders > 1;
}

static enum ocr_match decide(struct matcher *m, struct choice *ranked, size_t count)
{
    if (!fits(&ranked[0]))
        return lies_between(m, ranked, count) ? OCR_AMBIGUOUS : OCR_UNMATCHED;
    size_t tied = 1;
    float rival = ranked[0].weight.cost + LEAD + misfit(&ranked[0]);
    while (tied < count && ranked[tied].weight.cost < rival)
        tied++;
    if (tied > 1)
        return settle_strictly(m, ranked, tied) ? OCR_MATCHED : OCR_AMBIGUOUS;
    /* Odds between two things that the network did not see mean little. */
    for (size_t i = 1; misfit(&ranked[0]) > LEAD && i < count; i++)
        if (ranked[i].distance <= ranked[0].distance)
            return lies_between(m, ranked, count) ? OCR_AMBIGUOUS : OCR_UNMATCHED;
    return OCR_MATCHED;
}

/* A candidate's score is its odds against the text as read, for each character. */
static int list_candidates(struct matcher *m, struct choice *ranked, size_t count,
                           struct ocr_result *result, struct error *e)
{
    count = MIN(count, MAX_CANDIDATES);
    for (size_t i = 0; i < count; i++)
        if (isinf(ranked[i].weight.cost) && 2 * ranked[i].unknown <= ranked[i].length)
            ranked[i].weight = weigh(m, ranked[i].text, LENIENT, INFINITY);
    size_t fixed = result->match == OCR_MATCHED;
    qsort(ranked + fixed, count - fixed, sizeof *ranked, compare_choices);

    result->candidates = pool_alloc(&result->pool, count, sizeof *result->candidates);
    if (!result->candidates)
        return fail_no_memory(e);
    float ceiling = 1;
    for (size_t i = 0; i < count; i++) {
        const char *text = pool_strdup(&result->pool, ranked[i].text);
        if (!text)
            return fail_no_memory(e);
        ceiling = fminf(ceiling, expf(-ranked[i].weight.cost / (float)m->read.length));
        result->candidates[result->candidate_count++] = (struct ocr_candidate){text, ceiling};
    }
    if (result->match == OCR_MATCHED) {
        result->text = result->candidates[0].text;
        result->score = fminf(result->score, expf(-misfit(&ranked[0])));
    }
    return 0;
}

static int match(struct matcher *m, const struct text_list *choices, struct choice *ranked,
                 struct ocr_result *result, struct error *e)
{
    for (size_t i = 0; i < choices->count; i++) {
        ranked[i] = examine(m, choices->items[i]);
        if (m->aligner.work > MAX_WORK)
            return fail(e, ERR_TOO_LARGE,
                        "weighing these choices against so much text passes the limit of %d "
                        "steps; send fewer, or read a smaller area",
                        MAX_WORK);
    }
    const size_t count = rank(ranked, choices->count);
    result->match = decide(m, ranked, count);
    return list_candidates(m, ranked, count, result, e);
}

static int match_lattice(const struct text_list *choices, const struct labels *labels,
                         const struct lattice *lattice, size_t *work, struct ocr_result *result,
                         struct error *e)
{
    struct matcher m = {labels, .aligner = {price_symbol, &m, .work = *work}};
    copy_read(result->text, &m.read);
    result->match = OCR_UNMATCHED;
    if (m.read.length == 0 || m.read.length == MAX_READ || lattice->count > MAX_FRAMES)
        return 0;
    struct choice *ranked = calloc(choices->count, sizeof *ranked);
    m.frames = calloc(lattice->count, sizeof *m.frames);
    int status =
        ranked && m.frames ? aligner_reserve(&m.aligner, SYMBOLS_MAX, e) : fail_no_memory(e);
    for (; status == 0 && m.frame_count < lattice->count; m.frame_count++)
        m.frames[m.frame_count] = frame_odds_of(labels, &lattice->frames[m.frame_count]);
    if (status == 0)
        status = match(&m, choices, ranked, result, e);
    *work = m.aligner.work;
    aligner_free(&m.aligner);
    free(m.frames);
    free(ranked);
    return status;
}

int choices_match(const struct text_list *choices, const struct labels *labels,
                  const struct lattice *lattice, struct ocr_result *result, struct error *e)
{
    return match_lattice(choices, labels, lattice, &(size_t){0}, result, e);
}

int choices_match_line(const struct text_list *choices, const struct labels *labels,
                       const struct lattice *lattice, size_t *work, struct ocr_line *line,
                       struct pool *pool, struct error *e)
{
    struct ocr_result alone = {.text = line->text, .score = line->score, .pool = *pool};
    int status = match_lattice(choices, labels, lattice, work, &alone, e);
    *pool = alone.pool;
    line->text = alone.text;
    line->score = alone.score;
    line->match = alone.match;
    line->candidates = alone.candidates;
    line->candidate_count = alone.candidate_count;
    return status;
}
