#pragma once

#include "nn/ops/op.h"

/* The state of a BatchNormalization step. */
struct batchnorm {
    size_t channels;
    struct affine affine;
};
