#include "nn/ops/unary.h"

#include <float.h>
#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

/* A struct activation: the curve, its alpha and beta, then the scale and shift before and after. */
#define PLAIN(curve, a, b)                        \
    {                                             \
        CURVE_##curve, a, b, 1, 0, 1, 0, false, 0 \
    }
#define SCALED(curve, a, b, ...)                   \
    {                                              \
        CURVE_##curve, a, b, __VA_ARGS__, false, 0 \
    }
#define GATED(curve, a, b, ...)                   \
    {                                             \
        CURVE_##curve, a, b, __VA_ARGS__, true, 0 \
    }
#define NO_CURVE PLAIN(NONE, 0, 0)

/* name, attributes, the defaults of alpha and beta, formula, the same as an activation */
// clang-format off
#define UNARY_OPERATORS(X)                                                                      \
    X(Relu,        "",               0,     0,    x < 0 ? 0 : x,                                \
                                                  PLAIN(CLAMP, 0, INFINITY))                    \
    X(LeakyRelu,   "alpha:f",        0.01F, 0,    x < 0 ? alpha * x : x,                        \
                                                  PLAIN(LEAKY, alpha, 0))                       \
    X(Sigmoid,     "",               0,     0,    1 / (1 + expf(-x)),                           \
                                                  PLAIN(SIGMOID, 0, 0))                         \
    X(HardSigmoid, "alpha:f beta:f", 0.2F,  0.5F, clamp(alpha * x + beta, 0, 1),                \
                                                  SCALED(CLAMP, 0, 1, alpha, beta, 1, 0))       \
    X(HardSwish,   "",               0,     0,    x * clamp(x / 6 + 0.5F, 0, 1),                \
                                                  GATED(CLAMP, 0, 1, 1.0F / 6, 0.5F, 1, 0))     \
    X(Tanh,        "",               0,     0,    tanhf(x),                                     \
                                                  PLAIN(TANH, 0, 0))                            \
    X(ScaledTanh,  "alpha:f beta:f", 1,     1,    alpha * tanhf(beta * x),                      \
                                                  SCALED(TANH, 0, 0, beta, 0, alpha, 0))        \
    X(Erf,         "",               0,     0,    erff(x),                                      \
                                                  PLAIN(ERF, 0, 0))                             \
    X(Elu,         "alpha:f",        1,     0,    x < 0 ? alpha * expm1f(x) : x, NO_CURVE)      \
    X(Softplus,    "",               0,     0,    x > 20 ? x : log1pf(expf(x)), NO_CURVE)       \
    X(Abs,         "",               0,     0,    fabsf(x), NO_CURVE)                           \
    X(Ceil,        "",               0,     0,    ceilf(x), NO_CURVE)                           \
    X(Floor,       "",               0,     0,    floorf(x), NO_CURVE)                          \
    X(Exp,         "",               0,     0,    expf(x), NO_CURVE)                            \
    X(Log,         "",               0,     0,    logf(x), NO_CURVE)                            \
    X(Neg,         "",               0,     0,    -x, NO_CURVE)                                 \
    X(Reciprocal,  "",               0,     0,    1 / x, NO_CURVE)                              \
    X(Sqrt,        "",               0,     0,    sqrtf(x), NO_CURVE)
// clang-format on

static inline float clamp(float x, float low, float high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

static int set_state(struct step *step, const struct loader *loader, struct unary unary,
                     struct error *e)
{
    step->state = pool_copy(loader->pool, &unary, sizeof unary);
    return step->state ? 0 : fail_no_memory(e);
}

#define DEFINE_OPERATOR(name, attributes, usual_alpha, usual_beta, formula, activation)        \
    static void name##_loop(void *const data[], const struct loop *loop, const void *task)     \
    {                                                                                          \
        const struct unary *unary = ((const struct task *)task)->step->state;                  \
        const float alpha = unary->alpha, beta = unary->beta;                                  \
        (void)alpha, (void)beta;                                                               \
        for (int64_t i = 0; i < loop->count; i++) {                                            \
            float x = ((const float *)data[1])[i * loop->step[1]];                             \
            ((float *)data[0])[i * loop->step[0]] = formula;                                   \
        }                                                                                      \
    }                                                                                          \
    static int name##_prepare(struct step *step, const struct loader *loader, struct error *e) \
    {                                                                                          \
        const float alpha = attribute_float(step, "alpha", usual_alpha);                       \
        const float beta = attribute_float(step, "beta", usual_beta);                          \
        return set_state(step, loader,                                                         \
                         (struct unary){alpha, beta, activation, name##_loop, false}, e);      \
    }
UNARY_OPERATORS(DEFINE_OPERATOR)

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
    struct unary unary = {bounds[0], bounds[1], .activation = PLAIN(CLAMP, bounds[0], bounds[1])};
    return set_state(step, loader, unary, e);
}

/* Its alpha is 1 for the approximation. */
static int gelu_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    const char *way = attribute_string(step, "approximate", "none");
    const float root = 0.797884561F; /* of 2 / pi */
    struct unary exact = {0, .activation = GATED(ERF, 0, 0, 0.707106781F, 0, 0.5F, 0.5F)};
    struct unary rough = {
        1, .activation = GATED(CUBIC_TANH, 0.044715F / (root * root), 0, root, 0, 0.5F, 0.5F)};
    if (strcmp(way, "none") != 0 && strcmp(way, "tanh") != 0)
        return fail(e, ERR_BAD_MODEL, "approximate must be none or tanh");
    return set_state(step, loader, strcmp(way, "tanh") == 0 ? rough : exact, e);
}

static int unary_infer(struct task *t, struct error *e)
{
    (void)e;
    const struct unary *unary = t->step->state;
    if (unary->at_least_1d && t->out->shape.rank == 0)
        t->out->shape = (struct shape){1, {1}};
    t->reach = t->reach_down = SAME_PLACE;
    return 0;
}

static void curve_loop(void *const data[], const struct loop *loop, const void *task)
{
    const struct task *t = task;
    const struct unary *unary = t->step->state;
    float *out = data[0], *in = data[1];
    if (loop->step[0] == 1 && loop->step[1] != 1) { /* gathered first, so that vectors are full */
        for (int64_t i = 0; i < loop->count; i++)
            out[i] = in[i * loop->step[1]];
        in = out;
    }
    if (loop->step[0] == 1)
        t->kernels->activate((struct pixels){out, 1}, (struct pixels){in, 1}, (struct pixels){0},
                             loop->count, 1, &unary->activation);
    for (int64_t i = 0; loop->step[0] != 1 && i < loop->count; i++)
        t->kernels->activate((struct pixels){out + i * loop->step[0], 1},
                             (struct pixels){in + i * loop->step[1], 1}, (struct pixels){0}, 1, 1,
                             &unary->activation);
}

static void unary_run(const struct task *t)
{
    const struct unary *unary = t->step->state;
    walk((struct view[]){*t->out, view_broadcast(t->in, &t->out->shape)}, 2,
         unary->activation.curve ? curve_loop : unary->function, t);
}

#define ROW(op, op_attributes, op_formula, function, ...)                                       \
    {                                                                                           \
        .name = (op), .attributes = (op_attributes), .min_inputs = 1, .activates = true,        \
        .formula = (op_formula), .prepare = (function), .infer = unary_infer, .run = unary_run, \
        __VA_ARGS__                                                                             \
    }
#define AS_ROW(op, op_attributes, alpha, beta, op_formula, activation) \
    ROW(#op, op_attributes, #op_formula, op##_prepare, .max_inputs = 1),

const struct op unary_ops[] = {
    ROW("Clip", "min:f max:f", "clamp(x, alpha, beta)", clip_prepare, .max_inputs = 3,
        .weights = INPUT(1) | INPUT(2)),
    ROW("Gelu", "approximate:s",
        "x / 2 * (1 + (alpha ? tanhf(0.797884561F * (x + 0.044715F * x * x * x)) : "
        "erff(x * 0.707106781F)))",
        gelu_prepare, .max_inputs = 1),
    UNARY_OPERATORS(AS_ROW){0},
};
