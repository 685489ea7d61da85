#pragma once

#include "nn/ops/walk.h"

/* The state of a step whose operator has a formula in x, alpha and beta. */
struct unary {
    float alpha, beta;
    walk_function *function;
};
