#include "nn/kernels/simd/vec.h"

static double saturate(size_t rounds)
{
    enum { CHAINS = TILE_ROWS * TILE_VECTORS };
    static volatile float opaque = 0.5F; /* the compiler must not work the result out */
    vf factor = vf_splat(opaque), chains[CHAINS];
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = vf_splat(opaque);
    for (size_t round = 0; round < rounds; round++) {
#pragma GCC unroll 32
        for (size_t i = 0; i < CHAINS; i++)
            chains[i] = vf_madd(chains[i], factor, factor);
    }
    for (size_t i = 1; i < CHAINS; i++)
        chains[0] += chains[i];
    return chains[0][0] > 0 ? 2.0 * LANES * CHAINS * (double)rounds : 0;
}

const struct kernels ISA(kernels) = {
    .name = ISA_NAME,
    .lanes = LANES,
    .panel = PANEL,
    .gemm = ISA(gemm),
    .depthwise = ISA(depthwise),
    .winograd = ISA(winograd),
    .pool = ISA(pool),
    .affine = ISA(affine),
    .activate = ISA(activate),
    .arithmetic = ISA(arithmetic),
    .sigmoid = ISA(sigmoid),
    .tanh = ISA(tanh),
    .softmax = ISA(softmax),
    .multiply_add = ISA(multiply_add),
    .blend = ISA(blend),
    .shortlist = ISA(shortlist),
    .dot = ISA(dot),
    .range = ISA(range),
    .largest = ISA(largest),
    .saturate = saturate,
};
