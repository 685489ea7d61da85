/* The third stage: a line through a recogniser's network. */
#pragma once

#include "model/model.h"
#include "nn/exec/runner.h"

enum { FRAMES_MAX_TENSORS = 2 }; /* of a recogniser's inputs, and of its outputs */

/* The probabilities of each class, for each frame of a line. The blank is class 0 for any model. */
struct frames {
    int count, classes;
    float *probabilities; /* in the runner's arena, until its next use */
    int left_out;         /* the network's other classes: each frame is followed by their room */
};

static inline float *frames_at(const struct frames *frames, int index)
{
    return frames->probabilities + (size_t)index * (frames->classes + frames->left_out);
}

/* The probability of a character that the network knows, but that the model may not say. With it, a
 * frame adds up to 1. */
static inline float frames_unknown(const struct frames *frames, int index)
{
    return frames->left_out ? frames_at(frames, index)[frames->classes] : 0;
}

/* `line` has, for each of the spec's channels, its `height` rows of `columns` values. */
int model_run(const struct model *model, struct runner *runner, float *line, int columns,
              struct frames *out, struct error *e);
/* The same, but with the network's own values in its own order. */
int frames_raw(const struct network *network, const struct model_spec *spec, struct runner *runner,
               float *line, int columns, struct frames *out, struct error *e);
