/* A line through a recogniser's network. */
#pragma once

#include "model/lattice.h"
#include "model/model.h"
#include "nn/exec/runner.h"

enum { FRAMES_MAX_TENSORS = 2 }; /* of a recogniser's inputs, and of its outputs */

/* A lattice depends on these, the model and the line, and on nothing else. */
struct lattice_options {
    bool is_plain; /* the network's own answer: all in floats, and without its pairs */
    /* By the model's class, or NULL: those that a decoder may have to choose among even where the
     * network holds them unlikely. */
    const bool *wanted;
};

/* `line` has, for each of the spec's channels, its `height` rows of `columns` values. Gives NULL on
 * failure. */
struct lattice *model_run(const struct model *model, struct runner *runner, float *line,
                          int columns, struct lattice_options options, struct error *e);

/* Adds a frame, given the probability of each of the network's classes. */
void frames_note(struct lattice_draft *draft, const struct model *model, const float *probabilities,
                 const bool *wanted);

/* The network's own output, in the runner's arena until its next use. */
struct frames {
    int count, classes;
    float *values;
};

static inline float *frames_at(const struct frames *frames, int index)
{
    return frames->values + (size_t)index * frames->classes;
}

/* `likely` is as for runner_run_likely, or NULL. */
int frames_raw(const struct network *network, const struct model_spec *spec, struct runner *runner,
               float *line, int columns, const struct likely_classes *likely, struct frames *out,
               struct error *e);
