#include "nn/ops/unary.h"

#include <float.h>
#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

/* name, attributes, the defaults of alpha and beta, formula */
// clang-format off
#define UNARY_OPERATORS(X)                                                                         \
    X(Relu,        "",               0,     0,    x < 0 ? 0 : x)                                   \
    X(LeakyRelu,   "alpha:f",        0.01F, 0,    x < 0 ? alpha * x : x)                           \
    X(Sigmoid,     "",               0,     0,    1 / (1 + expf(-x)))                              \
    X(HardSigmoid, "alpha:f beta:f", 0.2F,  0.5F, clamp(alpha * x + beta, 0, 1))                   \
    X(HardSwish,   "",               0,     0,    x * clamp(x / 6 + 0.5F, 0, 1))                   \
    X(Tanh,        "",               0,     0,    tanhf(x))                                        \
    X(ScaledTanh,  "alpha:f beta:f", 1,     1,    alpha * tanhf(beta * x))                         \
    X(Sqrt,        "",               0,     0,    sqrtf(x))
// clang-format on

static inline float clamp(float x, float low, float high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

/* The loop for adjacent elements stands apart so that the compiler can vectorise it. */
#define DEFINE_LOOP(name, formula)                                                          \
    static inline float name##_of(float x, float alpha, float beta)                         \
    {                                                                                       \
        (void)alpha, (void)beta;                                                            \
        return formula;                                                                     \
    }                                                                                       \
    static void name##_loop(void *const data[], const struct loop *loop, const void *state) \
    {                                                                                       \
        const struct unary u = *(const struct unary *)state;                                \
        float *out = data[0];                                                               \
        const float *in = data[1];                                                          \
        if (loop->step[0] == 1 && loop->step[1] == 1)                                       \
            for (int64_t i = 0; i < loop->count; i++)                                       \
                out[i] = name##_of(in[i], u.alpha, u.beta);                                 \
        else                                                                                \
            for (int64_t i = 0; i < loop->count; i++)                                       \
                out[i * loop->step[0]] = name##_of(in[i * loop->step[1]], u.alpha, u.beta); \
    }

static int set_state(struct step *step, const struct loader *loader, struct unary unary,
                     struct error *e)
{
    step->state = pool_copy(loader->pool, &unary, sizeof unary);
    return step->state ? 0 : fail_no_memory(e);
}

#define DEFINE_OPERATOR(name, attributes, alpha, beta, formula)                                \
    DEFINE_LOOP(name, formula)                                                                 \
    static int name##_prepare(struct step *step, const struct loader *loader, struct error *e) \
    {                                                                                          \
        struct unary unary = {attribute_float(step, "alpha", alpha),                           \
                              attribute_float(step, "beta", beta), name##_loop};               \
        return set_state(step, loader, unary, e);                                              \
    }
UNARY_OPERATORS(DEFINE_OPERATOR)
DEFINE_LOOP(Clip, clamp(x, alpha, beta))

static int clip_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    float bounds[] = {attribute_float(step, "min", -FLT_MAX),
                      attribute_float(step, "max", FLT_MAX)};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        const struct tensor *bound = step_constant(step, loader, i + 1);
        if (bound && shape_elements(&bound->shape) != 1)
            return fail(e, ERR_BAD_MODEL, "min and max must be single numbers");
        if (bound)
            bounds[i] = *(const float *)bound->data;
    }
    return set_state(step, loader, (struct unary){bounds[0], bounds[1], Clip_loop}, e);
}

static int unary_infer(struct task *t, struct error *e)
{
    (void)e;
    t->reach = SAME_COLUMN;
    return 0;
}

static void unary_run(const struct task *t)
{
    const struct unary *unary = t->step->state;
    walk((struct view[]){*t->out, *t->in}, 2, unary->function, unary);
}

#define AS_ROW(op, op_attributes, alpha, beta, op_formula) \
    {.name = #op,                                          \
     .attributes = (op_attributes),                        \
     .min_inputs = 1,                                      \
     .max_inputs = 1,                                      \
     .formula = #op_formula,                               \
     .prepare = op##_prepare,                              \
     .infer = unary_infer,                                 \
     .run = unary_run},

const struct op unary_ops[] = {
    {
        .name = "Clip",
        .attributes = "min:f max:f",
        .min_inputs = 1,
        .max_inputs = 3,
        .weights = INPUT(1) | INPUT(2),
        .formula = "clamp(x, alpha, beta)",
        .prepare = clip_prepare,
        .infer = unary_infer,
        .run = unary_run,
    },
    UNARY_OPERATORS(AS_ROW){0},
};
