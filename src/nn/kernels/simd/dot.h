/* What the 8-bit kernels need beside vec.h. The build defines one of the DOT_ names, or none.
 *
 *   DOT_ROWS, DOT_TOP   the rows of a tile; the largest byte
 *   vi_dot              adds to each lane the products of its four unsigned and four signed bytes
 *   DOT_SPAN, vi_widen  if not 0: vi_dot keeps two sums of 16 bits in a lane, for so many groups;
 *                       adds the two
 *   vi_any              whether any bit is set
 *   vi_store_bytes      the lanes, each from 0 to 255, as LANES bytes
 */
#pragma once

#include "nn/kernels/bytes.h"
#include "nn/kernels/simd/vec.h"

/* x86's dot products are assembly, since GCC 12 copies each sum twice around their intrinsics. */
#if defined(DOT_AVX512_VNNI)
enum { DOT_ROWS = 8, DOT_TOP = 255 };
#define DOT_KERNELS bytes_avx512_vnni
#define DOT_NAME "avx512-vnni"

INLINE vi vi_dot(vi sums, vi a, vi b)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

INLINE bool vi_any(vi v)
{
    return _mm512_test_epi32_mask((__m512i)v, (__m512i)v);
}

INLINE void vi_store_bytes(uint8_t *to, vi v)
{
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8((__m512i)v));
}

#elif defined(DOT_AVX_VNNI) || defined(DOT_AVX2)
#ifdef DOT_AVX_VNNI
enum { DOT_ROWS = 6, DOT_TOP = 255 };
#define DOT_KERNELS bytes_avx_vnni
#define DOT_NAME "avx-vnni"

INLINE vi vi_dot(vi sums, vi a, vi b)
{
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
    return sums;
}
#else
/* Widening costs as much as multiplying, so it is put off. With a bit less, the sums fit. */
enum { DOT_ROWS = 6, DOT_TOP = 127 };
#define DOT_SPAN 4
#define DOT_KERNELS bytes_avx2
#define DOT_NAME "avx2"

INLINE vi vi_dot(vi sums, vi a, vi b)
{
    __asm__("vpaddw %1, %0, %0" : "+x"(sums) : "x"(_mm256_maddubs_epi16((__m256i)a, (__m256i)b)));
    return sums;
}

INLINE vi vi_widen(vi sums)
{
    return (vi)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1));
}
#endif

INLINE bool vi_any(vi v)
{
    return !_mm256_testz_si256((__m256i)v, (__m256i)v);
}

INLINE void vi_store_bytes(uint8_t *to, vi v)
{
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)v),
                                    _mm256_extracti128_si256((__m256i)v, 1));
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(words, words));
}

#elif defined(DOT_NEON)
/* Both of its operands are signed, so the bytes keep to seven bits. */
enum { DOT_ROWS = 5, DOT_TOP = 127 };
#define DOT_KERNELS bytes_neon
#define DOT_NAME "neon-dotprod"

INLINE vi vi_dot(vi sums, vi a, vi b)
{
    return (vi)vdotq_s32((int32x4_t)sums, (int8x16_t)a, (int8x16_t)b);
}

INLINE bool vi_any(vi v)
{
    return vmaxvq_u32((uint32x4_t)v);
}

INLINE void vi_store_bytes(uint8_t *to, vi v)
{
    const uint16x4_t words = vmovn_u32((uint32x4_t)v);
    const uint8x8_t bytes = vmovn_u16(vcombine_u16(words, words));
    memcpy(to, &bytes, LANES);
}

#else /* plain C, for the tests */
enum { DOT_ROWS = 3, DOT_TOP = 255 };
#define DOT_KERNELS bytes_portable
#define DOT_NAME "portable"

INLINE vi vi_dot(vi sums, vi a, vi b)
{
    for (int shift = 0; shift < 32; shift += 8)
        sums += (a >> shift & 0xFF) * (((b >> shift & 0xFF) ^ 0x80) - 0x80);
    return sums;
}

INLINE bool vi_any(vi v)
{
    int32_t bits = 0;
    for (size_t i = 0; i < LANES; i++)
        bits |= v[i];
    return bits != 0;
}

INLINE void vi_store_bytes(uint8_t *to, vi v)
{
    for (size_t i = 0; i < LANES; i++)
        to[i] = (uint8_t)v[i];
}
#endif

#ifndef DOT_SPAN
#define DOT_SPAN 0

INLINE vi vi_widen(vi sums)
{
    return sums;
}
#endif

INLINE vi vi_load(const void *p)
{
    vi v;
    memcpy(&v, p, sizeof v);
    return v;
}

INLINE vi vi_load_shorts(const int16_t *p)
{
#if defined(DOT_AVX512_VNNI) /* GCC 12 would convert each half by itself */
    return (vi)_mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i *)p));
#elif defined(DOT_AVX_VNNI) || defined(DOT_AVX2)
    return (vi)_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)p));
#else
    int16_t __attribute__((vector_size(sizeof(vi) / 2))) shorts;
    memcpy(&shorts, p, sizeof shorts);
    return __builtin_convertvector(shorts, vi);
#endif
}

INLINE vi vi_splat_group(const uint8_t *p)
{
#ifdef DOT_AVX2
    float group; /* Zen 3 broadcasts a float as it loads it, but an integer in a vector unit */
    memcpy(&group, p, sizeof group);
    return (vi)_mm256_set1_ps(group);
#else
    int32_t group;
    memcpy(&group, p, sizeof group);
    return group + (vi){0};
#endif
}
