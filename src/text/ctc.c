#include "text/ctc.h"

#include <math.h>

#include "model/lookalike.h"

#define MAJORITY 0.5F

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
static float agreement(const struct model *model, const float *frame, struct guess taken)
{
    if (taken.probability > MAJORITY)
        return 1;
    return fminf(1, taken.probability / frame[ctc_best_class(model, frame)]);
}

int ctc_collapse(const struct model *model, const struct frames *frames, const struct guess *path,
                 struct ctc_char *chars)
{
    int count = 0;
    float gap = 1; /* the least agreement since the last character */
    for (int t = 0; t < frames->count; t++) {
        if (path[t].label == BLANK) {
            gap = fminf(gap, agreement(model, frames_at(frames, t), path[t]));
            if (count > 0)
                chars[count - 1].score = fminf(chars[count - 1].score, gap);
            continue;
        }
        struct ctc_char c = {.label = path[t].label, .first = t};
        float peak = 0, least = gap;
        for (c.last = t; t < frames->count && path[t].label == c.label; c.last = t++) {
            peak = fmaxf(peak, path[t].probability);
            least = fminf(least, agreement(model, frames_at(frames, t), path[t]));
        }
        c.score = fminf(peak, least);
        chars[count++] = c;
        t = c.last;
        gap = 1;
    }
    return count;
}
