/* A convolution in 8 bits. Its input comes as bytes, or is rounded as each block is staged. */
#pragma once

#include "nn/ops/op.h"

/* Makes a fused, unpacked Conv one, if it suits. `low` is the lower end of its input's range. The
 * caller gives the step its `bytes`. */
bool conv_bytes_adopt(struct step *step, float low);
