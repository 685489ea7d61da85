#include <math.h>
#include <string.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static inline float float_of_half(uint16_t half)
{
    uint32_t exponent = half & 0x7C00U, bits = (half & 0x7FFFU) << 13;
    /* A subnormal half becomes the normal number that is 2^-14 larger, which is then taken off. */
    bits += (exponent == 0x7C00U ? 255U - 31 : exponent == 0 ? 127U - 14 : 127U - 15) << 23;
    float value;
    memcpy(&value, &bits, sizeof value);
    value -= exponent == 0 ? 0x1p-14F : 0;
    return copysignf(value, (float)(int16_t)half);
}

static float float_at(const struct tensor *in, ptrdiff_t i)
{
    if (in->type == DTYPE_FLOAT16)
        return float_of_half(((const uint16_t *)in->data)[i]);
    return in->type == DTYPE_FLOAT32 ? ((const float *)in->data)[i] : (float)tensor_integer(in, i);
}

static int64_t integer_at(const struct tensor *in, ptrdiff_t i)
{
    if (in->type != DTYPE_FLOAT32 && in->type != DTYPE_FLOAT16)
        return tensor_integer(in, i);
    float value = float_at(in, i);
    return fabsf(value) < 0x1p63F ? (int64_t)value : value > 0 ? INT64_MAX : INT64_MIN;
}

static int cast_infer(struct task *t, struct error *e)
{
    int64_t to = attribute_int(t->step, "to", DTYPE_NONE);
    if (to != DTYPE_FLOAT32 && to != DTYPE_INT32 && to != DTYPE_INT64 && to != DTYPE_BOOL)
        return fail(e, ERR_UNSUPPORTED_MODEL, "a cast to %s is not supported", dtype_name((int)to));
    t->out->type = (enum dtype)to;
    return 0;
}

/* Weights, by the million: the compiler makes vectors of the inner loop. */
static void widen_halves(float *restrict out, const uint16_t *restrict in, ptrdiff_t count)
{
    enum { BLOCK = 8 };
    ptrdiff_t i = 0;
    for (; i + BLOCK <= count; i += BLOCK)
        for (int k = 0; k < BLOCK; k++)
            out[i + k] = float_of_half(in[i + k]);
    for (; i < count; i++)
        out[i] = float_of_half(in[i]);
}

static void cast_run(const struct task *t)
{
    const struct tensor in = {t->in->type, .data = t->in->data};
    ptrdiff_t count = (ptrdiff_t)shape_elements(&t->in->shape);
    void *out = t->out->data;
    if (t->out->type == DTYPE_FLOAT32 && in.type == DTYPE_INT8) /* weights, by the million */
        for (ptrdiff_t i = 0; i < count; i++)
            ((float *)out)[i] = ((const int8_t *)in.data)[i];
    else if (t->out->type == DTYPE_FLOAT32 && in.type == DTYPE_FLOAT16)
        widen_halves(out, in.data, count);
    else if (t->out->type == DTYPE_FLOAT32)
        for (ptrdiff_t i = 0; i < count; i++)
            ((float *)out)[i] = float_at(&in, i);
    else
        for (ptrdiff_t i = 0; i < count; i++)
            tensor_set_integer(&(struct tensor){t->out->type, .data = out}, i,
                               t->out->type == DTYPE_BOOL ? float_at(&in, i) != 0
                                                          : integer_at(&in, i));
}

const struct op cast_ops[] = {
    {
        .name = "Cast",
        .notes = "From float16 and int8 too, but not to them.",
        .attributes = "to:i saturate:i",
        .min_inputs = 1,
        .max_inputs = 1,
        .any_type = true,
        .reads = LAYOUT_DENSE,
        .writes = LAYOUT_DENSE,
        .infer = cast_infer,
        .run = cast_run,
    },
    {0},
};
