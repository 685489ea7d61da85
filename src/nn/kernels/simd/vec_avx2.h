/* AVX2 with FMA: 16 registers, of which a tile takes 12. See vec.h. */
#pragma once

#include <immintrin.h>

typedef float vf __attribute__((vector_size(32)));
enum { LANES = 8, TILE_ROWS = 6, TILE_VECTORS = 2 };
#define ISA(name) name##_avx2
#define ISA_NAME "avx2"

INLINE vf vf_splat(float x)
{
    return _mm256_set1_ps(x);
}

INLINE vf vf_madd(vf a, vf b, vf c)
{
    return _mm256_fmadd_ps(a, b, c);
}

INLINE vf vf_max(vf a, vf b)
{
    return _mm256_max_ps(a, b);
}

INLINE vf vf_min(vf a, vf b)
{
    return _mm256_min_ps(a, b);
}

INLINE uint32_t vf_nonzero_bits(vf v)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(v, vf_splat(0), _CMP_NEQ_UQ));
}

INLINE __m256i first_lanes(size_t n)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE vf vf_load_part(const float *p, size_t n)
{
    return _mm256_maskload_ps(p, first_lanes(n));
}

INLINE void vf_store_part(float *p, vf v, size_t n)
{
    _mm256_maskstore_ps(p, first_lanes(n), v);
}
