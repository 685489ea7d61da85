/* Whatever the compiler makes of its vector extensions, on any CPU. See vec.h.
 * With LIKE_AVX512 it has that build's shape, so that the tests can run it anywhere. */
#pragma once

#ifdef LIKE_AVX512
enum { LANES = 16, TILE_ROWS = 8, TILE_VECTORS = 2 };
#define ISA(name) name##_like_avx512
#define ISA_NAME "portable, 16 lanes"
#else
enum { LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 2 };
#define ISA(name) name##_portable
#define ISA_NAME "portable"
#endif

typedef float vf __attribute__((vector_size(LANES * sizeof(float))));

INLINE vf vf_splat(float x)
{
    return x - (vf){0};
}

INLINE vf vf_madd(vf a, vf b, vf c)
{
    return a * b + c;
}

INLINE vf vf_max(vf a, vf b)
{
    __typeof__(a > b) first = a > b;
    return (vf)((first & (__typeof__(first))a) | (~first & (__typeof__(first))b));
}

INLINE vf vf_min(vf a, vf b)
{
    return -vf_max(-a, -b);
}

INLINE uint32_t vf_nonzero_bits(vf v)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < LANES; i++)
        bits |= (uint32_t)(v[i] != 0) << i;
    return bits;
}

#include "nn/kernels/simd/vec_parts.h"
