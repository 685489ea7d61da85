/* What the passes that fuse steps look for. */
#pragma once

#include "nn/exec/steps.h"

/* The one step that reads a value, if nothing else needs it. */
struct step *sole_reader(const struct network *network, int value);
/* The step that makes a value which only one step needs. */
struct step *sole_source(const struct network *network, int value);

/* An Add, Sub, Mul or Div by a constant, seen as data * factor + addend. */
struct scaling {
    const struct step *step;
    const struct tensor *operand; /* NULL if the step is no such thing, or is itself NULL */
    int data;
};

/* Only for a constant of at most `most` numbers. */
struct scaling scaling_of(const struct network *network, const struct step *step, size_t most);
/* Only for one number of rank 0 or 1. */
struct scaling scalar_scaling_of(const struct network *network, const struct step *step);
float scaling_factor(const struct scaling *scaling, size_t channel);
float scaling_addend(const struct scaling *scaling, size_t channel);
