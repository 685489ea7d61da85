#include "text/ctc.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_PROBABILITY 1e-30F
#define SPACE_AS_BLANK 0.99F /* just under all, so that a space that is allowed wins */
#define MAJORITY 0.5F
#define SURE_GLYPH 0.9F
/* A class that the network held less likely than this, against its best, is forced on it. */
#define FORCING_ODDS 0.1F

/* The blank, where a space may be ruled out: a gap then counts as one. */
static struct guess ctc_blank(const struct labels *labels, const struct lattice_frame *frame)
{
    const float blank = frame->is_gap ? 0 : frame_chance(frame, BLANK);
    return (struct guess){BLANK, fmaxf(blank, SPACE_AS_BLANK * frame_chance(frame, labels->space)),
                          .source = BLANK};
}

void ctc_path_free(const struct lattice *lattice, struct guess *path)
{
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        path[t] = guess_of(frame, frame_chances(frame)->label);
    }
}

void ctc_path_within(const struct labels *labels, const struct lattice *lattice,
                     const struct charset *alphabet, struct guess *path)
{
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        path[t] = ctc_blank(labels, frame);
        if (frame->is_gap && charset_has(alphabet, labels->space))
            path[t] = guess_of(frame, labels->space);
        if (frame_chance(frame, BLANK) > MAJORITY)
            continue;
        struct guess best[2];
        charset_best(alphabet, frame, best);
        if (best[0].probability > path[t].probability)
            path[t] = best[0];
        if (t > 0 && path[t].source == path[t - 1].source)
            path[t].label = path[t - 1].label;
    }
}

_Static_assert(1 + PATTERN_MAX_NODES * ALIGN_STATES <= UINT16_MAX, "states are 16 bits");

static float cost_of(struct guess guess)
{
    return -logf(fmaxf(guess.probability, LEAST_PROBABILITY));
}

static void price_set(void *prices, int set, struct align_prices *out)
{
    *out = ((const struct align_prices *)prices)[set];
}

static void price_sets(const struct pattern *pattern, const struct lattice_frame *frame,
                       float blank, struct align_prices *prices)
{
    for (int set = 0; set < pattern->set_count; set++) {
        struct guess best[ALIGN_READINGS];
        charset_best(&pattern->sets[set], frame, best);
        for (int k = 0; k < ALIGN_READINGS; k++) {
            const float cost = cost_of(best[k]);
            prices[set].readings[k] =
                (struct align_reading){best[k].label, best[k].source, cost, .hold = cost};
        }
        prices[set].blank = blank;
    }
}

int ctc_path_matching(const struct labels *labels, const struct lattice *lattice,
                      const struct pattern *pattern, struct guess *path, struct error *e)
{
    const size_t states = 1 + (size_t)pattern->node_count * ALIGN_STATES;
    uint16_t *came_from = calloc(lattice->count + 1, states * sizeof *came_from);
    struct aligner aligner = {
        price_set, .context = calloc(pattern->set_count + 1, sizeof(struct align_prices))};
    const int status = came_from && aligner.context
                           ? aligner_reserve(&aligner, pattern->node_count, e)
                           : fail_no_memory(e);
    if (status == 0) {
        aligner_start(&aligner, pattern->nodes, pattern->node_count);
        aligner_open(&aligner, 0, 0);
        for (int t = 0; t < lattice->count; t++) {
            path[t] = ctc_blank(labels, &lattice->frames[t]);
            price_sets(pattern, &lattice->frames[t], cost_of(path[t]), aligner.context);
            aligner_step(&aligner, cost_of(path[t]), INFINITY, came_from + t * states);
        }
        for (int t = lattice->count - 1, state = aligner_close(&aligner).state; t >= 0 && state > 0;
             t--) {
            const int set = pattern->nodes[(state - 1) / ALIGN_STATES].value;
            struct guess best[ALIGN_STATES] = {[ALIGN_READINGS] = path[t]};
            charset_best(&pattern->sets[set], &lattice->frames[t], best);
            path[t] = best[(state - 1) % ALIGN_STATES];
            state = came_from[t * states + state];
        }
    }
    aligner_free(&aligner);
    free(aligner.context);
    free(came_from);
    return status;
}

/* Upstream zeroes the classes outside the alphabet, and takes the best if it is above one half.
 * Such a class is the best of all, so nothing needs to be zeroed. */
void ctc_path_compat(const struct lattice *lattice, const bool *allowed, struct guess *path)
{
    ctc_path_free(lattice, path);
    for (int t = 0; t < lattice->count; t++)
        if (!(path[t].probability > MAJORITY) || (allowed && !allowed[path[t].label]))
            path[t] = guess_of(&lattice->frames[t], BLANK);
}

/* 1 if the path takes the frame's best class. */
static float agreement(const struct lattice *lattice, int t, float taken)
{
    if (taken > MAJORITY)
        return 1;
    const struct lattice_frame *frame = &lattice->frames[t];
    return fminf(1, taken / fmaxf(frame_chances(frame)->probability, lattice->frames[t].unknown));
}

/* That a blank frame hides no further character. One beside it may well reach into it. */
static float sureness_of_blank(const struct lattice *lattice, const struct guess *path, int t)
{
    const int before = t > 0 ? path[t - 1].label : BLANK;
    const int after = t + 1 < lattice->count ? path[t + 1].label : BLANK;
    const struct lattice_frame *frame = &lattice->frames[t];
    return fmaxf(path[t].probability, frame_chance(frame, BLANK)) +
           (before != BLANK ? frame_chance(frame, before) : 0) +
           (after != BLANK && after != before ? frame_chance(frame, after) : 0);
}

/* The chance that the character is in this frame, or else in one beside it. */
static float presence(const struct lattice *lattice, struct guess guess, int t)
{
    const float before = t > 0 ? frame_chance(&lattice->frames[t - 1], guess.label) : 0;
    const float after =
        t + 1 < lattice->count ? frame_chance(&lattice->frames[t + 1], guess.label) : 0;
    return fminf(1, guess.probability +
                        frame_chance(&lattice->frames[t], BLANK) * fmaxf(before, after));
}

bool ctc_path_is_forced(const struct lattice *lattice, const struct guess *path)
{
    for (int t = 0; t < lattice->count; t++) {
        int label = path[t].label;
        float own = label == BLANK ? path[t].probability : frame_chance(&lattice->frames[t], label);
        if (agreement(lattice, t, own) < FORCING_ODDS)
            return true;
    }
    return false;
}

int ctc_count_glyphs(const struct labels *labels, const struct lattice *lattice)
{
    int count = 0;
    bool within = false;
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        bool sure = frame_chance(frame, BLANK) < 1 - SURE_GLYPH &&
                    frame_chance(frame, labels->space) < 1 - SURE_GLYPH;
        count += sure && !within;
        within = sure;
    }
    return count;
}

int ctc_collapse(const struct lattice *lattice, const struct guess *path, struct ctc_char *chars)
{
    int count = 0;
    float gap = 1; /* the chance that nothing stands between the last character and here */
    for (int t = 0; t < lattice->count; t++) {
        if (path[t].label == BLANK) {
            gap *= fminf(agreement(lattice, t, path[t].probability),
                         sureness_of_blank(lattice, path, t));
            if (count > 0)
                chars[count - 1].score = fminf(chars[count - 1].score, gap);
            continue;
        }
        struct ctc_char c = {.label = path[t].label, .first = t, .set = path[t].set};
        float peak = 0, least = gap;
        for (c.last = t; t < lattice->count && path[t].label == c.label; c.last = t++) {
            peak = fmaxf(peak, presence(lattice, path[t], t));
            if (t > c.first && t + 1 < lattice->count && path[t + 1].label == c.label)
                least = fminf(
                    least, 1 - frame_chance(&lattice->frames[t], BLANK)); /* or it would be two */
            least = fminf(least, agreement(lattice, t, path[t].probability));
        }
        c.score = fminf(peak, least);
        chars[count++] = c;
        t = c.last;
        gap = 1;
    }
    return count;
}

float ctc_peak(const struct lattice *lattice, const struct ctc_char *c, int label)
{
    float peak = 0;
    for (int t = c->first; t <= c->last; t++)
        peak = fmaxf(peak, frame_chance(&lattice->frames[t], label));
    return peak;
}
