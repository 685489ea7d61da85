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

static float largest_of(const float *x, size_t n)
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
    float largest = -INFINITY;
    for (size_t lane = 0; lane < LANES; lane++)
        largest = MAX(all[lane], largest);
    for (; i < n; i++)
        largest = MAX(x[i], largest);
    return largest;
}

void ISA(softmax)(float *y, const float *x, size_t n)
{
    vf largest = vf_splat(largest_of(x, n)), sums = vf_splat(0);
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

float ISA(magnitude)(const float *x, size_t n)
{
    vf largest = vf_splat(0);
    for (size_t i = 0; i < n; i += LANES)
        largest = vf_max(largest, (vf)((vi)vf_load_upto(x + i, n - i) & INT32_MAX));
    return largest_of((const float *)&largest, LANES);
}

float ISA(dot)(const float *a, const float *b, size_t n)
{
    vf sums = vf_splat(0);
    for (size_t i = 0; i < n; i += LANES)
        sums = vf_madd(vf_load_upto(a + i, n - i), vf_load_upto(b + i, n - i), sums);
    typedef float quarter __attribute__((vector_size(16)));
    quarter parts[LANES / 4];
    memcpy(parts, &sums, sizeof sums);
    UNROLLED
    for (size_t part = 1; part < LANES / 4; part++)
        parts[0] += parts[part];
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

void ISA(refine)(float *logits, size_t n, float margin, const float *x, const float *weights,
                 const float *bias, size_t depth)
{
    enum { BATCH = 8, LINE_FLOATS = 16 };
    const vf least = vf_splat(largest_of(logits, n) - margin);
    /* The rows lie anywhere in the last cache level, so a few are asked for before any is used. */
    size_t waiting[BATCH + LANES], count = 0;
    for (size_t i = 0; i < n; i += LANES) {
        uint32_t near = vf_nonzero_bits((vf) ~(vi)(vf_load_upto(logits + i, n - i) < least));
        for (; near && i + (size_t)__builtin_ctz(near) < n; near &= near - 1) {
            size_t at = waiting[count++] = i + (size_t)__builtin_ctz(near);
            for (size_t k = 0; k < depth; k += LINE_FLOATS)
                __builtin_prefetch(weights + at * depth + k);
        }
        if (count < BATCH && i + LANES < n)
            continue;
        for (size_t w = 0; w < count; w++)
            logits[waiting[w]] =
                ISA(dot)(x, weights + waiting[w] * depth, depth) + bias[waiting[w]];
        count = 0;
    }
}

size_t ISA(argmax)(const float *x, size_t n)
{
    enum { BLOCK = 32 * LANES };
    size_t best = 0;
    float largest = -INFINITY;
    for (size_t i = 0; i < n; i += BLOCK) {
        float candidate = largest_of(x + i, MIN(BLOCK, n - i));
        if (candidate > largest) {
            largest = candidate;
            best = i;
        }
    }
    while (best + 1 < n && x[best] != largest)
        best++;
    return best;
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
