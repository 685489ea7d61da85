/* 64-bit ARM: 32 registers, of which a tile takes 20. See vec.h. */
#pragma once

#include <arm_neon.h>

typedef float32x4_t vf;
enum { LANES = 4, TILE_ROWS = 5, TILE_VECTORS = 4 };
#define ISA(name) name##_neon
#define ISA_NAME "neon"

INLINE vf vf_splat(float x)
{
    return vdupq_n_f32(x);
}

INLINE vf vf_madd(vf a, vf b, vf c)
{
    return vfmaq_f32(c, a, b);
}

INLINE vf vf_max(vf a, vf b)
{
    return vmaxq_f32(a, b);
}

INLINE vf vf_min(vf a, vf b)
{
    return vminq_f32(a, b);
}

INLINE uint32_t vf_nonzero_bits(vf v)
{
    return vaddvq_u32(vbicq_u32((uint32x4_t){1, 2, 4, 8}, vceqzq_f32(v)));
}

#include "nn/kernels/simd/vec_parts.h"
