/* The arithmetic. Kernels know nothing of graphs, check nothing and allocate nothing. Strides and
 * offsets count floats. No pointer needs alignment, and nothing past a stated size is touched. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "nn/kernels/isa.h"
#include "nn/kernels/matrix.h"

/* y = max(x * scale + shift, low), with a scale and a shift for each channel. */
struct affine {
    const float *scale, *shift; /* both NULL for none */
    float low;                  /* 0 for Relu, else -INFINITY */
};

enum curve {
    CURVE_NONE,
    CURVE_CLAMP, /* between alpha and beta */
    CURVE_LEAKY, /* alpha times what is negative */
    CURVE_SIGMOID,
    CURVE_TANH,
    CURVE_CUBIC_TANH, /* tanh(v + alpha v^3) */
    CURVE_ERF,
};

/* y = curve(x * in_scale + in_shift) * out_scale + out_shift; if gated, x times that, plus shift.
 * Gelu, Swish and HardSwish are of this form, however an exporter spells them. */
struct activation {
    enum curve curve;
    float alpha, beta;
    float in_scale, in_shift, out_scale, out_shift;
    bool gated;
    float shift;
};

enum arithmetic { ARITHMETIC_ADD, ARITHMETIC_SUB, ARITHMETIC_MUL, ARITHMETIC_DIV };

/* Rows of channels, a stride apart. */
struct pixels {
    float *data;
    size_t stride;
};

/* Where a convolution finds its windows in an image: result r reads `tap_depth` floats at
 * `rows[r] + taps[t]`, for each tap t. So no window is ever copied. */
struct windows {
    const uint32_t *rows, *taps;
    size_t tap_count, tap_depth;
};

/* c = max(a b + bias, low), for `rows` rows. */
struct gemm {
    size_t rows;
    const float *a;
    size_t a_stride;
    const struct windows *windows; /* if set, lays out a's rows in place of a_stride */
    const struct matrix *b;
    const float *bias; /* a value for each column, or NULL */
    float low;
    float *c;
    size_t c_stride;
};

/* One column of a convolution in which each channel keeps to itself. */
struct depthwise {
    size_t height;                              /* of the result */
    const float *in;                            /* the first column that the window meets */
    size_t in_height, in_y_stride, in_x_stride; /* the last is from one tap to the next */
    ptrdiff_t top; /* where the first window starts; above and below the input are zeros */
    size_t size, stride, dilation; /* of the window, downwards */
    size_t first_tap, tap_count;   /* the window's columns that lie inside the input */
    const struct matrix *weights;  /* a row for each tap, by columns; a column for each channel */
    const float *bias;
    float low;
    struct pixels out;
};

/* Reduces `count` windows of height x width pixels to a pixel each. */
struct pooling {
    size_t count, channels, height, width;
    const float *in;
    size_t y_stride, x_stride, window_stride;
    struct pixels out;
    bool average;
    float scale; /* what an average's sum is multiplied by */
};

/* A 3x3 convolution by Winograd's F(4x4, 3x3): tiles of 6x6 pixels give 4x4 results. */
enum { WINOGRAD_IN = 6, WINOGRAD_OUT = 4, WINOGRAD_POINTS = WINOGRAD_IN * WINOGRAD_IN };

struct winograd {
    size_t height, width; /* of the result, before pooling */
    const float *in;
    size_t in_height, in_width, in_y_stride, in_x_stride;
    ptrdiff_t top, left;          /* where the first window starts; outside the input are zeros */
    struct affine before;         /* applied to the input, but not to those zeros */
    const struct matrix *weights; /* from winograd_pack */
    const float *bias;
    float low;
    size_t pool_height, pool_width; /* 1 or 2; the largest of each such window is stored */
    float *out;
    size_t out_y_stride, out_x_stride;
    float *scratch; /* winograd_scratch floats */
};

struct float_range {
    float low, high;
};

struct kernels {
    const char *name;
    size_t lanes; /* floats in a vector */
    size_t panel; /* columns in a panel of a matrix; 0 for plain rows */

    void (*gemm)(const struct gemm *g);
    void (*depthwise)(const struct depthwise *d);
    void (*winograd)(const struct winograd *w); /* may be NULL */
    void (*pool)(const struct pooling *p);
    void (*affine)(struct pixels y, struct pixels x, size_t count, size_t channels,
                   const struct affine *a);
    /* y = activation(x + addend). The addend may have no data, and y may be x. */
    void (*activate)(struct pixels y, struct pixels x, struct pixels addend, size_t count,
                     size_t channels, const struct activation *a);

    /* On `n` floats in a row. The result may be one of the operands. */
    void (*sigmoid)(float *y, const float *x, size_t n);
    void (*tanh)(float *y, const float *x, size_t n);
    void (*softmax)(float *y, const float *x, size_t n);
    /* An operand whose step is 0, not 1, is one number. */
    void (*arithmetic)(enum arithmetic how, float *y, const float *a, size_t a_step, const float *b,
                       size_t b_step, size_t n);
    /* y = a * b + c; c may be NULL. */
    void (*multiply_add)(float *y, const float *a, const float *b, const float *c, size_t n);
    /* y = from + share * (to - from) */
    void (*blend)(float *y, const float *from, const float *to, const float *share, size_t n);
    /* Lists the indices of those that are not below `least`, and returns their count. */
    size_t (*shortlist)(uint32_t *found, const float *x, size_t n, float least);
    float (*dot)(const float *a, const float *b, size_t n);
    struct float_range (*range)(const float *x, size_t n); /* the least that holds them, and 0 */
    float (*largest)(const float *x, size_t n);

    /* Keeps every FMA unit busy from registers alone; returns the operations done. */
    double (*saturate)(size_t rounds);
};

/* NULL if the CPU lacks that instruction set, or OpenBLAS is needed and cannot be loaded. */
const struct kernels *kernels_get(enum isa isa, struct error *e);

/* One for each build of simd/. */
extern const struct kernels kernels_avx512, kernels_avx2, kernels_neon, kernels_portable;
