/* Comparisons and truth values. Exporters use them on lengths and shapes, to round a division down
 * for one, so they are as slow as is simplest. */
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

/* The remainder with the divisor's sign, unless `like_c`. */
static int64_t remainder_of(int64_t a, int64_t b, bool like_c)
{
    int64_t rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) && !like_c ? rest + b : rest;
}

/* name, inputs, attributes, formula */
// clang-format off
#define LOGIC_OPERATORS(X)                     \
    X(Equal,          2, "",       a == b)     \
    X(Less,           2, "",       a < b)      \
    X(LessOrEqual,    2, "",       a <= b)     \
    X(Greater,        2, "",       a > b)      \
    X(GreaterOrEqual, 2, "",       a >= b)     \
    X(And,            2, "",       a && b)     \
    X(Or,             2, "",       a || b)     \
    X(Xor,            2, "",       !a != !b)   \
    X(Not,            1, "",       !(a | b))   \
    X(Mod,            2, "fmod:i", remainder_of(a, b, attribute_int(t->step, "fmod", 0)))
// clang-format on

static int broadcast_inputs(struct task *t, struct error *e)
{
    for (size_t i = 1; i < t->input_count; i++)
        if (shape_broadcast(&t->out->shape, &t->in[i].shape, e) < 0)
            return -1;
    return 0;
}

static int logic_infer(struct task *t, struct error *e)
{
    for (const struct view *in = t->in; in < t->in + t->input_count; in++)
        if (in->type == DTYPE_FLOAT32 || in->type == DTYPE_FLOAT16)
            return fail(e, ERR_UNSUPPORTED_MODEL, "%s is not supported, only integers",
                        dtype_name(in->type));
    if (!op_is(t->op, "Mod"))
        t->out->type = DTYPE_BOOL;
    return broadcast_inputs(t, e);
}

static void walk_inputs(const struct task *t, size_t second, walk_function *function)
{
    const struct shape *shape = &t->out->shape;
    walk((struct view[]){*t->out, view_broadcast(t->in, shape),
                         view_broadcast(&t->in[second], shape)},
         3, function, t);
}

#define DEFINE_RUN(name, inputs, attributes, formula)                                      \
    static void name##_loop(void *const data[], const struct loop *loop, const void *task) \
    {                                                                                      \
        const struct task *t = task;                                                       \
        const struct tensor out = {t->out->type, .data = data[0]},                         \
                            left = {t->in->type, .data = data[1]};                         \
        const struct tensor right = {t->in[(inputs)-1].type, .data = data[2]};             \
        for (int64_t i = 0; i < loop->count; i++) {                                        \
            int64_t a = tensor_integer(&left, i * loop->step[1]),                          \
                    b = tensor_integer(&right, i * loop->step[2]);                         \
            tensor_set_integer(&out, i * loop->step[0], formula);                          \
        }                                                                                  \
    }                                                                                      \
    static void name##_run(const struct task *t)                                           \
    {                                                                                      \
        walk_inputs(t, (inputs)-1, name##_loop);                                           \
    }
LOGIC_OPERATORS(DEFINE_RUN)

static int where_infer(struct task *t, struct error *e)
{
    if (t->in[0].type != DTYPE_BOOL || t->in[1].type != t->in[2].type)
        return fail(e, ERR_BAD_MODEL, "needs a bool condition, and two choices of one type");
    t->out->type = t->in[1].type;
    return broadcast_inputs(t, e);
}

static void copy_where_true(void *const data[], const struct loop *loop, const void *task)
{
    ptrdiff_t size = (ptrdiff_t)dtype_size(((const struct task *)task)->out->type);
    for (int64_t i = 0; i < loop->count; i++)
        if (((const uint8_t *)data[1])[i * loop->step[1]])
            memcpy((char *)data[0] + i * loop->step[0] * size,
                   (const char *)data[2] + i * loop->step[2] * size, (size_t)size);
}

static void where_run(const struct task *t)
{
    struct view otherwise = view_broadcast(&t->in[2], &t->out->shape);
    view_copy(t->out, &otherwise);
    walk_inputs(t, 1, copy_where_true);
}

#define AS_ROW(op, inputs, op_attributes, formula) \
    {.name = #op,                                  \
     .notes = "Integers only.",                    \
     .attributes = (op_attributes),                \
     .min_inputs = (inputs),                       \
     .max_inputs = (inputs),                       \
     .any_type = true,                             \
     .writes = LAYOUT_DENSE,                       \
     .infer = logic_infer,                         \
     .run = op##_run},

const struct op logic_ops[] = {
    {
        .name = "Where",
        .min_inputs = 3,
        .max_inputs = 3,
        .any_type = true,
        .writes = LAYOUT_DENSE,
        .infer = where_infer,
        .run = where_run,
    },
    LOGIC_OPERATORS(AS_ROW){0},
};
