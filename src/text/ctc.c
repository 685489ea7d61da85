#include "text/ctc.h"

#include <math.h>

#include "model/lookalike.h"

#define MAJORITY 0.5F
#define LEAST_SHARE 0.12F /* of a frame, for a character that is spread over several */
#define SURE_GLYPH 0.9F
/* A class that the network held less likely than this, against its best, is forced on it. */
#define FORCING_ODDS 0.1F

struct guess ctc_blank(const struct labels *labels, const struct lattice_frame *frame)
{
    const float blank = frame->is_gap ? 0 : frame_chance(frame, BLANK);
    return (struct guess){
        BLANK, fmaxf(blank, LOOKALIKE_WEIGHT * frame_chance(frame, labels->space)), BLANK};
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

/* The likeliest class of a frame besides the blank. */
static int best_character(const struct lattice_frame *frame, const bool *allowed)
{
    for (const struct chance *c = frame_chances(frame); c < frame_chances(frame) + frame->count;
         c++)
        if (c->label != BLANK && (!allowed || allowed[c->label]))
            return c->label;
    return BLANK;
}

void ctc_path_gather(const struct lattice *lattice, const bool *allowed, struct guess *path)
{
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        if (path[t].label != BLANK || frame_chance(frame, BLANK) > 1 - LEAST_SHARE)
            continue;
        const int label = best_character(frame, allowed);
        float here = frame_chance(frame, label), nothing = frame_chance(frame, BLANK);
        bool is_peak = label != BLANK && frame_chance(frame, label) >= LEAST_SHARE;
        for (int side = t - 1; is_peak && side <= t + 1; side += 2) {
            if (side < 0 || side == lattice->count)
                continue;
            const struct lattice_frame *other = &lattice->frames[side];
            is_peak = path[side].label != label &&
                      frame_chance(other, label) <= frame_chance(frame, label);
            if (path[side].label == BLANK) {
                here += frame_chance(other, label);
                nothing -= 1 - frame_chance(other, BLANK);
            }
        }
        if (is_peak && here > nothing)
            path[t] = guess_of(frame, label);
    }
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
    float gap = 1; /* the least agreement since the last character */
    for (int t = 0; t < lattice->count; t++) {
        if (path[t].label == BLANK) {
            gap = fminf(gap, agreement(lattice, t, path[t].probability));
            gap = fminf(gap, sureness_of_blank(lattice, path, t));
            if (count > 0)
                chars[count - 1].score = fminf(chars[count - 1].score, gap);
            continue;
        }
        struct ctc_char c = {.label = path[t].label, .first = t};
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
