#pragma once

#include "base/buffer.h"
#include "nn/exec/plan.h"

/* Runs the plan's network in the executor, and writes a program that expects the same answer. */
int export_check(struct buffer *out, const struct plan *plan, const struct shape *shape,
                 struct error *e);
