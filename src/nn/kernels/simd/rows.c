/* Kernels on floats in a row: arithmetic, softmax, and the gates of recurrent layers. */
#include <math.h>

#include "nn/kernels/simd/curves.h"

void ISA(sigmoid)(float *y, const float *x, size_t n)
{
    for (size_t i = 0; i < n; i += LANES)
        vf_store_upto(y + i, vf_sigmoid(vf_load_upto(x + i, n - i)), n - i);
}

/* Exact to 3e-7 absolutely, which suits gates, but not relatively near 0. */
void ISA(tanh)(float *y, const float *x, size_t n)
{
    for (size_t i = 0; i < n; i += LANES)
        vf_store_upto(y + i, 2 * vf_sigmoid(2 * vf_load_upto(x + i, n - i)) - 1, n - i);
}

float ISA(largest)(const float *x, size_t n)
{
    enum { WAYS = 4 };
    vf best[WAYS];
    size_t i = 0;
    UNROLLED
    for (size_t way = 0; way < WAYS; way++)
        best[way] = vf_splat(-INFINITY);
    for (; i + WAYS * LANES <= n; i += WAYS * LANES) {
        UNROLLED
        for (size_t way = 0; way < WAYS; way++)
            best[way] = vf_max(best[way], vf_load(x + i + way * LANES));
    }
    vf all = vf_max(vf_max(best[0], best[1]), vf_max(best[2], best[3]));
    for (; i + LANES <= n; i += LANES)
        all = vf_max(all, vf_load(x + i));
    float largest = -INFINITY;
    for (size_t lane = 0; lane < LANES; lane++)
        largest = MAX(all[lane], largest);
    for (; i < n; i++)
        largest = MAX(x[i], largest);
    return largest;
}

void ISA(softmax)(float *y, const float *x, size_t n)
{
    vf largest = vf_splat(ISA(largest)(x, n)), sums = vf_splat(0);
    size_t whole = n / LANES * LANES;
#pragma GCC unroll 2
    for (size_t i = 0; i < whole; i += LANES) {
        vf power = vf_exp(vf_load(x + i) - largest);
        vf_store(y + i, power);
        sums += power;
    }
    if (whole < n) {
        vf_store_part(y + whole, vf_exp(vf_load_part(x + whole, n - whole) - largest), n - whole);
        sums += vf_load_part(y + whole, n - whole);
    }
    float sum = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    vf scale = vf_splat(1 / sum);
    for (size_t i = 0; i < n; i += LANES)
        vf_store_upto(y + i, vf_load_upto(y + i, n - i) * scale, n - i);
}

struct float_range ISA(range)(const float *x, size_t n)
{
    vf below = vf_splat(0), above = vf_splat(0);
    for (size_t i = 0; i < n; i += LANES) {
        vf v = vf_load_upto(x + i, n - i);
        below = vf_max(below, -v);
        above = vf_max(above, v);
    }
    return (struct float_range){-ISA(largest)((const float *)&below, LANES),
                                ISA(largest)((const float *)&above, LANES)};
}

float ISA(dot)(const float *a, const float *b, size_t n)
{
    vf sums = vf_splat(0);
    for (size_t i = 0; i < n; i += LANES)
        sums = vf_madd(vf_load_upto(a + i, n - i), vf_load_upto(b + i, n - i), sums);
    return vf_sum(sums);
}

size_t ISA(shortlist)(uint32_t *found, const float *x, size_t n, float least)
{
    enum { STEP = 32 }; /* a bit for each */
    size_t count = 0, i = 0;
    for (; i + STEP <= n; i += STEP) {
        uint32_t near = 0;
        UNROLLED
        for (size_t k = 0; k < STEP; k += LANES)
            near |= vf_nonzero_bits((vf) ~(vi)(vf_load(x + i + k) < least)) << k;
        for (; near; near &= near - 1)
            found[count++] = (uint32_t)i + (uint32_t)__builtin_ctz(near);
    }
    for (; i < n; i++)
        if (!(x[i] < least))
            found[count++] = (uint32_t)i;
    return count;
}

void ISA(multiply_add)(float *y, const float *a, const float *b, const float *c, size_t n)
{
    for (size_t i = 0; i < n; i += LANES) {
        vf addend = c ? vf_load_upto(c + i, n - i) : vf_splat(0);
        vf_store_upto(
            y + i, vf_madd(vf_load_upto(a + i, n - i), vf_load_upto(b + i, n - i), addend), n - i);
    }
}

void ISA(blend)(float *y, const float *from, const float *to, const float *share, size_t n)
{
    for (size_t i = 0; i < n; i += LANES) {
        vf start = vf_load_upto(from + i, n - i), way = vf_load_upto(to + i, n - i) - start;
        vf_store_upto(y + i, vf_madd(vf_load_upto(share + i, n - i), way, start), n - i);
    }
}

INLINE vf combine(enum arithmetic how, vf a, vf b)
{
    return how == ARITHMETIC_ADD   ? a + b
           : how == ARITHMETIC_SUB ? a - b
           : how == ARITHMETIC_MUL ? a * b
                                   : a / b;
}

INLINE void combine_rows(enum arithmetic how, float *y, const float *a, size_t a_step,
                         const float *b, size_t b_step, size_t n)
{
    vf one_a = vf_splat(*a), one_b = vf_splat(*b);
    for (size_t i = 0; i < n; i += LANES)
        vf_store_upto(y + i,
                      combine(how, a_step ? vf_load_upto(a + i, n - i) : one_a,
                              b_step ? vf_load_upto(b + i, n - i) : one_b),
                      n - i);
}

void ISA(arithmetic)(enum arithmetic how, float *y, const float *a, size_t a_step, const float *b,
                     size_t b_step, size_t n)
{
    if (how == ARITHMETIC_ADD)
        combine_rows(ARITHMETIC_ADD, y, a, a_step, b, b_step, n);
    else if (how == ARITHMETIC_MUL)
        combine_rows(ARITHMETIC_MUL, y, a, a_step, b, b_step, n);
    else
        combine_rows(how, y, a, a_step, b, b_step, n);
}
