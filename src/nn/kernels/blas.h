/* For CPUs without SIMD kernels of ours: the portable kernels, with OpenBLAS for products. */
#pragma once

#include "nn/kernels/kernels.h"

const struct kernels *blas_kernels(struct error *e);
