/* Functions of a whole vector. */
#pragma once

#include "nn/kernels/simd/vec.h"

/* Below this, e^x is 0: dividing a smaller one by a sum would give slow denormal numbers. */
#define EXP_FLOOR (-76.0F)

/* e^x for x up to 88, within 3e-7 of its size. With x = n ln 2 + r, a polynomial gives e^r. */
INLINE vf vf_exp(vf x)
{
    const vf to_integer = vf_splat(0x1.8p23F + 127); /* leaves n + 127 in the lowest bits */
    vf shifted = vf_madd(x, vf_splat(1.44269504F), to_integer), n = shifted - to_integer;
    vf r = vf_madd(n, vf_splat(2.12194440e-4F), vf_madd(n, vf_splat(-0.693359375F), x));
    vf p = vf_madd(vf_splat(8.2892906e-3F), r, vf_splat(4.1897822e-2F));
    p = vf_madd(p, r, vf_splat(0.16667652F));
    p = vf_madd(p, r, vf_splat(0.49999151F));
    p = vf_madd(p, r, vf_splat(0.99999970F));
    p = vf_madd(p, r, vf_splat(1));
    typedef uint32_t vu __attribute__((vector_size(sizeof(vf))));
    vf power = (vf)((vu)shifted << 23);
    return (vf)((vi)(p * power) & ~(vi)(x < EXP_FLOOR));
}

INLINE vf vf_sigmoid(vf x)
{
    return 1 / (1 + vf_exp(vf_min(vf_splat(80), -x)));
}

INLINE vf vf_clamp(vf x, vf low, vf high)
{
    return vf_min(high, vf_max(low, x));
}

/* `mask` is the result of a comparison. */
INLINE vf vf_select(vi mask, vf yes, vf no)
{
    return (vf)((mask & (vi)yes) | (~mask & (vi)no));
}

/* Near 0 a series, since the difference of two numbers near 1 has few right digits. */
INLINE vf vf_tanh(vf x)
{
    vf square = x * x, p = vf_madd(vf_splat(-17.0F / 315), square, vf_splat(2.0F / 15));
    p = vf_madd(vf_madd(p, square, vf_splat(-1.0F / 3)), square, vf_splat(1));
    return vf_select((vi)(square < 0.04F), x * p, 2 * vf_sigmoid(2 * x) - 1);
}

/* A ratio of polynomials, fitted to within 3e-7 of its size up to where a float's erf is 1. It is
 * raised a hair, so that it reaches exactly 1 and Gelu exactly 0. */
INLINE vf vf_erf(vf x)
{
    const float raised = 1.0000004F;
    x = vf_clamp(x, vf_splat(-3.92F), vf_splat(3.92F));
    vf square = x * x;
    vf p = vf_madd(vf_splat(3.067781e-4F * raised), square, vf_splat(8.60641375e-3F * raised));
    p = vf_madd(p, square, vf_splat(6.76259141e-2F * raised));
    p = vf_madd(p, square, vf_splat(0.315163881F * raised));
    p = vf_madd(p, square, vf_splat(1.12837885F * raised));
    vf q = vf_madd(vf_splat(1.78775298e-5F), square, vf_splat(2.1686978e-3F));
    q = vf_madd(q, square, vf_splat(2.48177614e-2F));
    q = vf_madd(q, square, vf_splat(0.164185826F));
    q = vf_madd(q, square, vf_splat(0.612631367F));
    q = vf_madd(q, square, vf_splat(1));
    return vf_clamp(x * p / q, vf_splat(-1), vf_splat(1));
}
