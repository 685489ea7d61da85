#pragma once

#include "nn/ops/op.h"

/* An Add of two values in 8 bits, neither of which has a larger unit than their sum. */
extern const struct op op_add_bytes;
