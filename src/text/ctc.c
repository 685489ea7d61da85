#include "text/ctc.h"

#include <math.h>

#include "model/lookalike.h"

#define MAJORITY 0.5F
#define LEAST_SHARE 0.12F /* of a frame, for a character that is spread over several */
#define SURE_GLYPH 0.9F
/* A class that the network held less likely than this, against its best, is forced on it. */
#define FORCING_ODDS 0.1F

int ctc_best_class(const struct model *model, const float *frame)
{
    if (frame[BLANK] > MAJORITY) /* as in most frames */
        return BLANK;
    return (int)network_argmax(model->network, frame, model->labels->classes);
}

struct guess ctc_blank(const struct labels *labels, const float *frame)
{
    return (struct guess){BLANK, fmaxf(frame[BLANK], LOOKALIKE_WEIGHT * frame[labels->space]),
                          BLANK};
}

void ctc_path_free(const struct model *model, const struct frames *frames, struct guess *path)
{
    for (int t = 0; t < frames->count; t++) {
        const float *frame = frames_at(frames, t);
        path[t] = guess_of(frame, ctc_best_class(model, frame));
    }
}

void ctc_path_within(const struct model *model, const struct frames *frames,
                     const struct charset *alphabet, struct guess *path)
{
    for (int t = 0; t < frames->count; t++) {
        const float *frame = frames_at(frames, t);
        path[t] = ctc_blank(model->labels, frame);
        if (frame[BLANK] > MAJORITY)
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
static int best_character(const struct frames *frames, int t, const bool *allowed)
{
    const float *frame = frames_at(frames, t);
    int best = BLANK;
    for (int label = 1; label < frames->classes; label++)
        if ((best == BLANK || frame[label] > frame[best]) && (!allowed || allowed[label]))
            best = label;
    return best;
}

void ctc_path_gather(const struct frames *frames, const bool *allowed, struct guess *path)
{
    for (int t = 0; t < frames->count; t++) {
        const float *frame = frames_at(frames, t);
        if (path[t].label != BLANK || frame[BLANK] > 1 - LEAST_SHARE)
            continue;
        const int label = best_character(frames, t, allowed);
        float here = frame[label], nothing = frame[BLANK];
        bool is_peak = label != BLANK && frame[label] >= LEAST_SHARE;
        for (int side = t - 1; is_peak && side <= t + 1; side += 2) {
            if (side < 0 || side == frames->count)
                continue;
            const float *other = frames_at(frames, side);
            is_peak = path[side].label != label && other[label] <= frame[label];
            if (path[side].label == BLANK) {
                here += other[label];
                nothing -= 1 - other[BLANK];
            }
        }
        if (is_peak && here > nothing)
            path[t] = guess_of(frame, label);
    }
}

/* Upstream zeroes the classes outside the alphabet, and takes the best if it is above one half.
 * Such a class is the best of all, so nothing needs to be zeroed. */
void ctc_path_compat(const struct model *model, const struct frames *frames, const bool *allowed,
                     struct guess *path)
{
    ctc_path_free(model, frames, path);
    for (int t = 0; t < frames->count; t++)
        if (!(path[t].probability > MAJORITY) || (allowed && !allowed[path[t].label]))
            path[t] = guess_of(frames_at(frames, t), BLANK);
}

/* 1 if the path takes the frame's best class. */
static float agreement(const struct model *model, const struct frames *frames, int t, float taken)
{
    if (taken > MAJORITY)
        return 1;
    const float *frame = frames_at(frames, t);
    return fminf(1, taken / fmaxf(frame[ctc_best_class(model, frame)], frames_unknown(frames, t)));
}

/* That a blank frame hides no further character. One beside it may well reach into it. */
static float sureness_of_blank(const struct frames *frames, const struct guess *path, int t)
{
    const int before = t > 0 ? path[t - 1].label : BLANK;
    const int after = t + 1 < frames->count ? path[t + 1].label : BLANK;
    const float *frame = frames_at(frames, t);
    return fmaxf(path[t].probability, frame[BLANK]) + (before != BLANK ? frame[before] : 0) +
           (after != BLANK && after != before ? frame[after] : 0);
}

/* The chance that the character is in this frame, or else in one beside it. */
static float presence(const struct frames *frames, struct guess guess, int t)
{
    const float before = t > 0 ? frames_at(frames, t - 1)[guess.label] : 0;
    const float after = t + 1 < frames->count ? frames_at(frames, t + 1)[guess.label] : 0;
    return fminf(1, guess.probability + frames_at(frames, t)[BLANK] * fmaxf(before, after));
}

bool ctc_path_is_forced(const struct model *model, const struct frames *frames,
                        const struct guess *path)
{
    for (int t = 0; t < frames->count; t++) {
        int label = path[t].label;
        float own = label == BLANK ? path[t].probability : frames_at(frames, t)[label];
        if (agreement(model, frames, t, own) < FORCING_ODDS)
            return true;
    }
    return false;
}

int ctc_count_glyphs(const struct model *model, const struct frames *frames)
{
    int count = 0;
    bool within = false;
    for (int t = 0; t < frames->count; t++) {
        const float *frame = frames_at(frames, t);
        bool sure = frame[BLANK] < 1 - SURE_GLYPH && frame[model->labels->space] < 1 - SURE_GLYPH;
        count += sure && !within;
        within = sure;
    }
    return count;
}

int ctc_collapse(const struct model *model, const struct frames *frames, const struct guess *path,
                 struct ctc_char *chars)
{
    int count = 0;
    float gap = 1; /* the least agreement since the last character */
    for (int t = 0; t < frames->count; t++) {
        if (path[t].label == BLANK) {
            gap = fminf(gap, agreement(model, frames, t, path[t].probability));
            gap = fminf(gap, sureness_of_blank(frames, path, t));
            if (count > 0)
                chars[count - 1].score = fminf(chars[count - 1].score, gap);
            continue;
        }
        struct ctc_char c = {.label = path[t].label, .first = t};
        float peak = 0, least = gap;
        for (c.last = t; t < frames->count && path[t].label == c.label; c.last = t++) {
            peak = fmaxf(peak, presence(frames, path[t], t));
            if (t > c.first && t + 1 < frames->count && path[t + 1].label == c.label)
                least = fminf(least, 1 - frames_at(frames, t)[BLANK]); /* or it would be two */
            least = fminf(least, agreement(model, frames, t, path[t].probability));
        }
        c.score = fminf(peak, least);
        chars[count++] = c;
        t = c.last;
        gap = 1;
    }
    return count;
}
