/* An operator's attributes, weights and indices. Attributes have the declared types by now. */
#pragma once

#include "nn/ops/op.h"

int64_t attribute_int(const struct step *step, const char *name, int64_t absent);
float attribute_float(const struct step *step, const char *name, float absent);
const char *attribute_string(const struct step *step, const char *name, const char *absent);

/* Allocates step->state. */
void *step_new_state(struct step *step, const struct loader *loader, size_t size, struct error *e);
bool step_has_input(const struct step *step, size_t input);
/* NULL if the input is left out or no constant. */
const struct tensor *step_constant(const struct step *step, const struct loader *loader,
                                   size_t input);
/* A weight that must have this shape. `*data` is NULL if it is left out. */
int step_weight(const struct step *step, const struct loader *loader, size_t input,
                struct shape shape, const float **data, struct error *e);

struct integers {
    bool given;
    int count;
    int64_t at[2 * MAX_RANK];
};

/* A short list that is an attribute in older opsets and an input in newer ones. */
int task_integers(const struct task *task, size_t input, const char *attribute,
                  struct integers *out, struct error *e);
/* Counts a negative axis from the end. Returns it, or -1 if there is no such axis. */
int resolve_axis(int64_t axis, int rank, struct error *e);
/* Resolves each in place, and returns them as a bit set; -1 for a wrong or repeated one. */
int resolve_axes(struct integers *axes, int rank, struct error *e);
int shape_of_integers(const struct integers *dims, struct shape *out, struct error *e);
int expect_rank(const struct view *view, int lowest, int highest, struct error *e);
