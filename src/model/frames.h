/* The third stage: a line through a recogniser's network. */
#pragma once

#include "model/model.h"
#include "nn/exec/runner.h"

/* The probabilities of each class, for each frame of a line. The blank is class 0 for any model. */
struct frames {
    int count, classes;
    float *probabilities; /* in the runner's arena, until its next use */
};

static inline float *frames_at(const struct frames *frames, int index)
{
    return frames->probabilities + (size_t)index * frames->classes;
}

/* `line` has, for each of the spec's channels, its `height` rows of `columns` values. */
int model_run(const struct model *model, struct runner *runner, float *line, int columns,
              struct frames *out, struct error *e);
/* At load: checks that the network fits the spec, and learns its widths and its classes. */
int frames_probe(struct model *model, int *classes, struct error *e);
