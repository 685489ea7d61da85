/* AVX-512F. A wider tile would waste work on layers of 32 channels. See vec.h. */
#pragma once

#include <immintrin.h>

typedef float vf __attribute__((vector_size(64)));
enum { LANES = 16, TILE_ROWS = 8, TILE_VECTORS = 2 };
#define ISA(name) name##_avx512
#define ISA_NAME "avx512"

INLINE vf vf_splat(float x)
{
    return _mm512_set1_ps(x);
}

INLINE vf vf_madd(vf a, vf b, vf c)
{
    return _mm512_fmadd_ps(a, b, c);
}

INLINE vf vf_max(vf a, vf b)
{
    return _mm512_max_ps(a, b);
}

INLINE vf vf_min(vf a, vf b)
{
    return _mm512_min_ps(a, b);
}

INLINE uint32_t vf_nonzero_bits(vf v)
{
    return _mm512_cmp_ps_mask(v, vf_splat(0), _CMP_NEQ_UQ);
}

INLINE vf vf_load_part(const float *p, size_t n)
{
    return _mm512_maskz_loadu_ps((__mmask16)((1U << n) - 1), p);
}

INLINE void vf_store_part(float *p, vf v, size_t n)
{
    _mm512_mask_storeu_ps(p, (__mmask16)((1U << n) - 1), v);
}
