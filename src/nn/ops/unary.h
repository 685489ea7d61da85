#pragma once

#include "nn/ops/op.h"
#include "nn/ops/walk.h"

/* The state of a step whose operator has a formula in x, alpha and beta. */
struct unary {
    float alpha, beta;
    struct activation activation; /* the formula as the kernels know it; without a curve if not */
    walk_function *function;      /* the formula, where it has no curve */
    bool at_least_1d;             /* it absorbed an operand of shape [1] */
};

static inline bool is_plain_relu(const struct step *step)
{
    return op_is(step->op, "Relu") && !((const struct unary *)step->state)->activation.gated;
}

/* NULL unless the step is an activation with a curve. */
static inline struct unary *activation_state(const struct step *step)
{
    return step->op->activates && ((struct unary *)step->state)->activation.curve ? step->state
                                                                                  : NULL;
}
