#include "text/decoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text/figures.h"
#include "text/twins.h"
#include "text/words.h"

/* Distances are in columns of a line of this height. */
enum { NOMINAL_HEIGHT = 32 };
/* Between the centres of two characters: more than spaced-out square ones have. */
enum { WIDE_GAP = 56 };
/* But letters that are all far apart are a spaced-out title: against their mean distance. */
#define EVEN_PITCH 1.35F
#define UNSURE 0.9F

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
    *decoder =
        (struct decoder){.model = model, .way = DECODE_FREE, .needs.is_plain = constraints->compat};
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

/* A margin is no part of the text, even if the network calls it a space. `step` is 1 or -1. */
static void blank_margin(const struct labels *labels, const struct lattice *lattice, int step,
                         struct guess *path)
{
    for (int t = step > 0 ? 0 : lattice->count - 1; t >= 0 && t < lattice->count; t += step) {
        const struct lattice_frame *frame = &lattice->frames[t];
        if (path[t].label != BLANK && path[t].label != labels->space)
            break;
        path[t] = guess_of(frame, BLANK);
        path[t].probability += labels->space ? frame_chance(frame, labels->space) : 0;
    }
}

/* A line of nothing but characters that the model lacks must not pass for a blank. It gets the
 * nearest that the model has, or else question marks, with scores to match. */
static void guess_unknown_line(const struct decoder *decoder, const struct lattice *lattice,
                               struct guess *path)
{
    const struct labels *labels = decoder->model->labels;
    for (int t = 0; t < lattice->count; t++)
        if (path[t].label != BLANK)
            return;
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        const struct charset *set = decoder->allowed ? &decoder->alphabet : NULL;
        int label = set ? set->first[set->first[0] == labels->space] : labels_closest(labels, '?');
        if (!set && !label)
            label = labels->shape[labels->classes > 2 && labels->space == 1 ? 2 : 1];
        for (int i = frame->count - 1; i >= 0; i--) {
            const int seen = frame_chances(frame)[i].label;
            if (seen != BLANK && seen != labels->space && (!set || charset_has(set, seen)))
                label = seen;
        }
        if (frame->unknown > UNSURE)
            path[t] = (struct guess){label, frame_chance(frame, label), label, set};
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

/* A network sees no space in a wide gap, so that the numbers of a table's row would run together.
 */
static int space_wide_gaps(const struct model *model, const struct lattice *lattice,
                           struct ctc_char *chars, int count)
{
    const struct labels *labels = model->labels;
    const int space = labels->space;
    const float pitch =
        count > 2 ? (float)columns_between(model, chars[0], chars[count - 1]) / (float)(count - 1)
                  : 0;
    for (int i = 1; i < count; i++) {
        struct ctc_char a = chars[i - 1], b = chars[i];
        const int apart = columns_between(model, a, b);
        bool is_wide = apart >= WIDE_GAP &&
                       ((float)apart > EVEN_PITCH * pitch || is_digit_code(labels->code[a.label]) ||
                        is_digit_code(labels->code[b.label]));
        for (int t = a.last + 1; t < b.first; t++)
            is_wide |= lattice->frames[t].is_gap;
        if (!is_wide || b.first == a.last + 1 || a.label == space || b.label == space)
            continue;
        memmove(chars + i + 1, chars + i, (count++ - i) * sizeof *chars);
        chars[i] = (struct ctc_char){space, a.last + 1, b.first - 1, .score = 1};
    }
    return count;
}

static int find_path(const struct decoder *decoder, const struct lattice *lattice,
                     struct guess *path, struct error *e)
{
    const struct labels *labels = decoder->model->labels;
    if (decoder->way == DECODE_PATTERN)
        return ctc_path_matching(labels, lattice, &decoder->pattern, path, e);
    if (decoder->way == DECODE_COMPAT) {
        ctc_path_compat(lattice, decoder->allowed, path);
        return 0;
    }
    if (decoder->way == DECODE_ALPHABET)
        ctc_path_within(labels, lattice, &decoder->alphabet, path);
    else
        ctc_path_free(lattice, path);
    blank_margin(labels, lattice, 1, path);
    blank_margin(labels, lattice, -1, path);
    guess_unknown_line(decoder, lattice, path);
    return 0;
}

static void sum_up(struct decoded *out)
{
    out->score = out->count > 0;
    for (int i = 0; i < out->count; i++) {
        out->score = fminf(out->score, out->chars[i].score);
        out->mean_score += out->chars[i].score / (float)out->count;
    }
}

int decoder_run(const struct decoder *decoder, const struct lattice *lattice, struct decoded *out,
                struct error *e)
{
    const struct labels *labels = decoder->model->labels;
    struct lattice *pooled = decoder->way == DECODE_COMPAT ? NULL : twins_pool(labels, lattice, e);
    const struct lattice *shapes = decoder->way == DECODE_COMPAT ? lattice : pooled;
    struct guess *path = calloc(lattice->count + 1, sizeof *path);
    *out = (struct decoded){.chars = malloc((lattice->count + 1) * sizeof *out->chars),
                            .glyphs = ctc_count_glyphs(labels, lattice)};
    const int status =
        shapes && path && out->chars ? find_path(decoder, shapes, path, e) : fail_no_memory(e);
    if (status == 0) {
        out->count = ctc_collapse(shapes, path, out->chars);
        out->forced =
            out->count > 0 && decoder->way == DECODE_PATTERN && ctc_path_is_forced(shapes, path);
        if (pooled)
            twins_pick(labels, (struct lettered){lattice, out->chars, out->count});
        if (decoder->way == DECODE_FREE || decoder->way == DECODE_ALPHABET)
            figures_settle(labels, (struct lettered){shapes, out->chars, out->count});
        if (decoder_allows_space(decoder))
            out->count = space_wide_gaps(decoder->model, lattice, out->chars, out->count);
        sum_up(out);
    }
    free(path);
    free(pooled);
    return status;
}

char *decoded_string(const struct labels *labels, const struct decoded *text, struct pool *pool)
{
    size_t bytes = 1;
    for (int i = 0; i < text->count; i++)
        bytes += strlen(decoded_text(labels, &text->chars[i]));
    char *string = pool_alloc(pool, bytes, 1), *end = string;
    for (int i = 0; string && i < text->count; i++)
        end = stpcpy(end, decoded_text(labels, &text->chars[i]));
    return string;
}
