#include "text/decoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text/viterbi.h"

/* Distances are in columns of a line of this height. */
enum { NOMINAL_HEIGHT = 32 };
/* Between the centres of two characters: more than spaced-out square ones have. */
enum { WIDE_GAP = 56 };
/* And fewer than even the narrowest square ones have. */
enum { SAME_SPOT = 11 };
#define UNSURE 0.9F
#define RIVAL_CLAIM 0.05F

static int init_pattern(struct decoder *decoder, const char *text, struct pool *pool,
                        struct error *e)
{
    const struct labels *labels = decoder->model->labels;
    const struct pattern *pattern = &decoder->pattern;
    if (pattern_compile(&decoder->pattern, text, labels, decoder->allowed, pool, e) < 0)
        return -1;
    bool *wanted = pool_alloc(pool, labels->classes, sizeof *wanted);
    if (!wanted)
        return fail_no_memory(e);
    for (int set = 0; set < pattern->set_count; set++)
        for (int label = 1; label < labels->classes; label++)
            wanted[label] |= charset_has(&pattern->sets[set], label);
    decoder->way = DECODE_PATTERN;
    decoder->needs.wanted = wanted;
    return 0;
}

int decoder_init(struct decoder *decoder, const struct model *model,
                 const struct constraints *constraints, struct pool *pool, struct error *e)
{
    const struct labels *labels = model->labels;
    *decoder = (struct decoder){
        .model = model, .way = DECODE_FREE, .needs.floats_only = constraints->compat};
    if (constraints->alphabet) {
        decoder->allowed = pool_alloc(pool, labels->classes, sizeof *decoder->allowed);
        if (!decoder->allowed)
            return fail_no_memory(e);
        if (alphabet_mark(constraints->alphabet, labels, decoder->allowed, e) < 0)
            return fail_in(e, "option 'alphabet'");
    }
    if (constraints->pattern)
        return init_pattern(decoder, constraints->pattern, pool, e);
    if (constraints->compat) {
        decoder->way = DECODE_COMPAT;
    } else if (constraints->alphabet) {
        decoder->way = DECODE_ALPHABET;
        decoder->needs.wanted = decoder->allowed;
        return charset_make(&decoder->alphabet, labels, decoder->allowed, pool, e);
    }
    return 0;
}

/* A margin is no part of the text, even if the network calls it a space. */
static void blank_outer_spaces(const struct labels *labels, struct guess *path, int count)
{
    for (int t = 0; t < count && (path[t].label == BLANK || path[t].label == labels->space); t++)
        path[t].label = BLANK;
    while (count-- > 0 && (path[count].label == BLANK || path[count].label == labels->space))
        path[count].label = BLANK;
}

/* A line of nothing but characters that the model lacks must not pass for a blank. It gets the
 * nearest that the model has, with scores to match. */
static void guess_unknown_line(const struct decoder *decoder, const struct lattice *lattice,
                               struct guess *path)
{
    const struct labels *labels = decoder->model->labels;
    for (int t = 0; t < lattice->count; t++)
        if (path[t].label != BLANK)
            return;
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        int best = BLANK;
        for (int label = 1; frame->unknown > UNSURE && label < labels->classes; label++)
            if (label != labels->space && labels->code[label] != UNKNOWN_CODE &&
                (!decoder->allowed || decoder->allowed[label]) &&
                (best == BLANK || frame_chance(frame, label) > frame_chance(frame, best)))
                best = label;
        if (best != BLANK)
            path[t] = guess_of(frame, best);
    }
}

bool decoder_allows_space(const struct decoder *decoder)
{
    return decoder->way == DECODE_FREE ||
           (decoder->way == DECODE_ALPHABET && decoder->allowed[decoder->model->labels->space]);
}

static int columns_between(const struct model *model, struct ctc_char a, struct ctc_char b)
{
    return (int)((int64_t)(b.first + b.last - a.first - a.last) * model->stride * NOMINAL_HEIGHT *
                 100 / (2 * model->spec.height * model->spec.widen_percent));
}

/* Han and kana. */
static bool is_square(const struct labels *labels, struct ctc_char c)
{
    return labels->code[c.label] >= 0x3041 && labels->code[c.label] <= 0x9FFF;
}

/* A digit too many shows in the score, while one too few might not. A space is no glyph. */
static bool may_be_dropped(const struct labels *labels, struct ctc_char c)
{
    return c.label != labels->space && (labels->code[c.label] < '0' || labels->code[c.label] > '9');
}

static float peak_of(const struct lattice *lattice, int label, struct ctc_char at)
{
    return fmaxf(frame_chance(&lattice->frames[at.first], label),
                 frame_chance(&lattice->frames[at.last], label));
}

static bool are_rivals(const struct model *model, const struct lattice *lattice, struct ctc_char a,
                       struct ctc_char b)
{
    if (columns_between(model, a, b) >= SAME_SPOT || fminf(a.score, b.score) >= UNSURE)
        return false;
    if (is_square(model->labels, a) && is_square(model->labels, b))
        return true;
    /* Narrow ones may stand that close, so each must also have had a claim to the other's frame. */
    return b.first == a.last + 1 && may_be_dropped(model->labels, a) &&
           may_be_dropped(model->labels, b) &&
           fminf(peak_of(lattice, a.label, b), peak_of(lattice, b.label, a)) > RIVAL_CLAIM;
}

/* A network that wavers between two look-alikes may give each a frame, and so read one glyph as
 * both. The likelier stays, and shows the doubt. */
static int merge_rivals(const struct model *model, const struct lattice *lattice,
                        struct ctc_char *chars, int count)
{
    int kept = MIN(count, 1);
    for (int i = 1; i < count; i++) {
        struct ctc_char *a = &chars[kept - 1], b = chars[i];
        if (!are_rivals(model, lattice, *a, b)) {
            chars[kept++] = b;
            continue;
        }
        float best = fmaxf(a->score, b.score), rival = fminf(a->score, b.score);
        a->score = a->label == b.label ? best : best * (1 - rival / 2);
        a->label = b.score == best ? b.label : a->label;
        a->last = b.last;
    }
    return kept;
}

/* A network sees no space in a wide gap, so that the numbers of a table's row would run together.
 */
static int space_wide_gaps(const struct model *model, const struct lattice *lattice,
                           struct ctc_char *chars, int count)
{
    int space = model->labels->space;
    for (int i = 1; i < count; i++) {
        struct ctc_char a = chars[i - 1], b = chars[i];
        bool is_wide = columns_between(model, a, b) >= WIDE_GAP;
        for (int t = a.last + 1; t < b.first; t++)
            is_wide |= lattice->frames[t].is_gap;
        if (!is_wide || b.first == a.last + 1 || a.label == space || b.label == space)
            continue;
        memmove(chars + i + 1, chars + i, (count++ - i) * sizeof *chars);
        chars[i] = (struct ctc_char){space, a.last + 1, b.first - 1, .score = 1};
    }
    return count;
}

static int decode(const struct decoder *decoder, const struct lattice *lattice, struct guess *path,
                  struct ctc_char *chars, struct error *e)
{
    const struct model *model = decoder->model;
    switch (decoder->way) {
    case DECODE_FREE:
        ctc_path_free(lattice, path);
        ctc_path_gather(lattice, NULL, path);
        blank_outer_spaces(model->labels, path, lattice->count);
        guess_unknown_line(decoder, lattice, path);
        break;
    case DECODE_ALPHABET:
        ctc_path_within(model->labels, lattice, &decoder->alphabet, path);
        ctc_path_gather(lattice, decoder->allowed, path);
        blank_outer_spaces(model->labels, path, lattice->count);
        guess_unknown_line(decoder, lattice, path);
        break;
    case DECODE_COMPAT:
        ctc_path_compat(lattice, decoder->allowed, path);
        break;
    case DECODE_PATTERN:
        if (viterbi_path(&decoder->pattern, model->labels, lattice, path, e) < 0)
            return -1;
        break;
    }
    int count = ctc_collapse(lattice, path, chars);
    if (decoder->way == DECODE_FREE || decoder->way == DECODE_ALPHABET)
        count = merge_rivals(model, lattice, chars, count);
    return decoder_allows_space(decoder) ? space_wide_gaps(model, lattice, chars, count) : count;
}

int decoder_run(const struct decoder *decoder, const struct lattice *lattice, struct decoded *out,
                struct error *e)
{
    struct guess *path = malloc((lattice->count + 1) * sizeof *path);
    *out = (struct decoded){.chars = malloc((lattice->count + 1) * sizeof *out->chars),
                            .glyphs = ctc_count_glyphs(decoder->model->labels, lattice)};
    const int count =
        path && out->chars ? decode(decoder, lattice, path, out->chars, e) : fail_no_memory(e);
    out->forced = count > 0 && decoder->way == DECODE_PATTERN && ctc_path_is_forced(lattice, path);
    free(path);
    out->score = count > 0;
    for (; out->count < count; out->count++) {
        out->score = fminf(out->score, out->chars[out->count].score);
        out->mean_score += out->chars[out->count].score / (float)count;
    }
    return MIN(count, 0);
}
