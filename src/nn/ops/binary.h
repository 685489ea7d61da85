#pragma once

#include "nn/ops/op.h"

/* An input of a task whose operator has a formula in a and b, broadcast to the result. */
struct view binary_operand(const struct task *task, size_t input);
int binary_infer(struct task *task, struct error *e);
