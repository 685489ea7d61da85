#pragma once

#include "nn/ops/op.h"

/* The state of a Gemm or MatMul step. What is packed here is no longer among its inputs. */
struct product {
    bool transpose_a, transpose_b;
    float alpha, beta;
    struct matrix weights; /* alpha B, with any output scale; no data unless B is a constant */
    float *bias;           /* beta C, if that is a constant row, and any output shift; or NULL */
};

/* Makes `bias`, and takes C from the inputs if it is a part of it. */
int product_pack_bias(struct step *step, const struct loader *loader, struct error *e);
