#pragma once

#include "nn/ops/op.h"

/* Strides that lead from each element of a mean's input to the dense result that it counts for. */
struct view reduce_targets(const struct task *task);
