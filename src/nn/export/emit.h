/* The body of the C function that does one task, in plain loops. Its inputs and outputs are the
 * pointers in0, in1, ... and out0, ...; a body is a table of sizes and weights, then fixed text. */
#pragma once

#include "base/buffer.h"
#include "nn/ops/op.h"

/* Fails for an operator, or a use of one, that cannot be exported. */
int emit_task(struct buffer *out, const struct task *task, struct error *e);

/* For emit_task. */
void emit_conv(struct buffer *out, const struct task *task);
void emit_pool(struct buffer *out, const struct task *task);
void emit_recurrent(struct buffer *out, const struct task *task);
