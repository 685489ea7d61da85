/* The epilogue of products and convolutions, and the activations that stand alone. */
#include "nn/kernels/simd/curves.h"

INLINE vf bend(enum curve curve, vf v, vf alpha, vf beta)
{
    switch (curve) {
    case CURVE_CLAMP:
        return vf_clamp(v, alpha, beta);
    case CURVE_LEAKY:
        return vf_select((vi)(v < 0), alpha * v, v);
    case CURVE_SIGMOID:
        return vf_sigmoid(v);
    case CURVE_TANH:
        return vf_tanh(v);
    case CURVE_CUBIC_TANH:
        return vf_tanh(vf_madd(alpha * v, v * v, v));
    case CURVE_ERF:
        return vf_erf(v);
    default:
        return v;
    }
}

INLINE void activate_rows(enum curve curve, struct pixels y, struct pixels x, struct pixels addend,
                          size_t count, size_t channels, struct activation a)
{
    for (size_t row = 0; row < count; row++, y.data += y.stride, x.data += x.stride) {
        for (size_t c = 0; c < channels; c += LANES) {
            vf v = vf_load_upto(x.data + c, channels - c);
            if (addend.data)
                v += vf_load_upto(addend.data + row * addend.stride + c, channels - c);
            if (curve != CURVE_NONE) {
                vf bent = bend(curve, vf_madd(v, vf_splat(a.in_scale), vf_splat(a.in_shift)),
                               vf_splat(a.alpha), vf_splat(a.beta));
                bent = vf_madd(bent, vf_splat(a.out_scale), vf_splat(a.out_shift));
                v = a.gated ? vf_madd(v, bent, vf_splat(a.shift)) : bent;
            }
            vf_store_upto(y.data + c, v, channels - c);
        }
    }
}

void ISA(activate)(struct pixels y, struct pixels x, struct pixels addend, size_t count,
                   size_t channels, const struct activation *a)
{
    if (y.stride == channels && x.stride == channels &&
        (!addend.data || addend.stride == channels)) {
        channels *= count;
        count = 1;
    }
#define CURVE_CASE(curve)                                        \
    case curve:                                                  \
        activate_rows(curve, y, x, addend, count, channels, *a); \
        break;
    switch (a->curve) {
        CURVE_CASE(CURVE_NONE)
        CURVE_CASE(CURVE_CLAMP)
        CURVE_CASE(CURVE_LEAKY)
        CURVE_CASE(CURVE_SIGMOID)
        CURVE_CASE(CURVE_TANH)
        CURVE_CASE(CURVE_CUBIC_TANH)
        CURVE_CASE(CURVE_ERF)
    }
}
