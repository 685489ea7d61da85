/* The vector type that every kernel is written over. The files of this folder are compiled once
 * for each instruction set, with VEC_HEADER naming its header, which gives:
 *
 *   vf, LANES                a vector of floats; + - * / and comparisons are the compiler's
 *   TILE_ROWS, TILE_VECTORS  the block of a product that fits in the registers
 *   ISA(name), ISA_NAME      this build's name for a symbol, and for itself
 *   vf_splat, vf_madd        a * b + c
 *   vf_max, vf_min           a NaN as the second operand is the result
 *   vf_nonzero_bits          a bit for each lane that is not 0
 *   vf_load_part, vf_store_part   the first n < LANES floats; the others load as 0
 */
#pragma once

#include <string.h>

#include "nn/kernels/kernels.h"

#define INLINE static inline __attribute__((always_inline))
/* Arrays of vectors stay in registers only where the loops over them vanish. */
#define UNROLLED _Pragma("GCC unroll 16")

/* Keeps a pointer in a register of its own, where the compiler would derive it anew at each use. */
#define PIN(pointer) __asm__("" : "+r"(pointer))

#include VEC_HEADER

enum { PANEL = TILE_VECTORS * LANES };

typedef int32_t vi __attribute__((vector_size(sizeof(vf))));
typedef float vf_unaligned __attribute__((vector_size(sizeof(vf)), aligned(4)));

INLINE vf vf_load(const float *p)
{
    return *(const vf_unaligned *)p;
}

INLINE void vf_store(float *p, vf v)
{
    *(vf_unaligned *)p = v;
}

/* A vector, or the `n` floats that are left if those are fewer. */
INLINE vf vf_load_upto(const float *p, size_t n)
{
    return __builtin_expect(n >= LANES, 1) ? vf_load(p) : vf_load_part(p, n);
}

INLINE void vf_store_upto(float *p, vf v, size_t n)
{
    if (__builtin_expect(n >= LANES, 1))
        vf_store(p, v);
    else
        vf_store_part(p, v, n);
}

INLINE float vf_sum(vf v)
{
    typedef float quarter __attribute__((vector_size(16)));
    quarter parts[LANES / 4];
    memcpy(parts, &v, sizeof v);
    UNROLLED
    for (size_t part = 1; part < LANES / 4; part++)
        parts[0] += parts[part];
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

/* The kernels of this build; struct kernels describes them. */
void ISA(gemm)(const struct gemm *g);
void ISA(depthwise)(const struct depthwise *d);
void ISA(winograd)(const struct winograd *w);
void ISA(pool)(const struct pooling *p);
void ISA(affine)(struct pixels y, struct pixels x, size_t count, size_t channels,
                 const struct affine *a);
void ISA(activate)(struct pixels y, struct pixels x, struct pixels addend, size_t count,
                   size_t channels, const struct activation *a);
void ISA(arithmetic)(enum arithmetic how, float *y, const float *a, size_t a_step, const float *b,
                     size_t b_step, size_t n);
void ISA(sigmoid)(float *y, const float *x, size_t n);
void ISA(tanh)(float *y, const float *x, size_t n);
void ISA(softmax)(float *y, const float *x, size_t n);
void ISA(multiply_add)(float *y, const float *a, const float *b, const float *c, size_t n);
void ISA(blend)(float *y, const float *from, const float *to, const float *share, size_t n);
size_t ISA(shortlist)(uint32_t *found, const float *x, size_t n, float least);
float ISA(dot)(const float *a, const float *b, size_t n);
struct float_range ISA(range)(const float *x, size_t n);
float ISA(largest)(const float *x, size_t n);
