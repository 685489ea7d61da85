#include "nn/ops/binary.h"

#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

/* Before opset 7, the second input's axes could line up with the first's from a given one. */
static struct view aligned_input(const struct task *t, size_t input)
{
    struct view view = t->in[input];
    int rank = t->in->shape.rank;
    int64_t axis = attribute_int(t->step, "axis", rank);
    if (op_is(t->op, "PRelu") && t->step->opset < 7) /* then it had a slope for each channel */
        axis = 1;
    if (input == 1 && attribute_int(t->step, "broadcast", op_is(t->op, "PRelu")))
        for (axis += axis < 0 ? rank : 0; axis >= 0 && axis < rank - view.shape.rank;)
            view.shape.dim[view.shape.rank++] = 1;
    return view;
}

struct view binary_operand(const struct task *t, size_t input)
{
    struct view view = aligned_input(t, input);
    return view_broadcast(&view, &t->out->shape);
}

int binary_infer(struct task *t, struct error *e)
{
    t->reach = t->reach_down = SAME_PLACE;
    for (size_t i = 1; i < t->input_count; i++) {
        struct shape shape = aligned_input(t, i).shape;
        if (t->in[i].type != t->in->type || t->in->type == DTYPE_FLOAT16 ||
            t->in->type == DTYPE_BOOL)
            return fail(e, ERR_UNSUPPORTED_MODEL, "%s with %s is not supported",
                        dtype_name(t->in->type), dtype_name(t->in[i].type));
        if (shape_broadcast(&t->out->shape, &shape, e) < 0)
            return -1;
    }
    for (size_t i = 0; i < t->input_count; i++) {
        const struct shape shape = aligned_input(t, i).shape;
        if (!shape_equal(&shape, &t->out->shape) &&
            (shape.rank != t->in[i].shape.rank || !view_is_uniform(&t->in[i])))
            t->reach.span = 0;
    }
    return 0;
}

/* Integers only work out shapes, so one slow loop serves them all. They wrap around, and a
 * division by zero, which ONNX leaves undefined, gives zero. */
static void integer_loop(void *const data[], const struct loop *loop, const void *context)
{
    const struct task *t = context;
    const struct tensor left = {t->out->type, .data = data[1]};
    const struct tensor right = {t->out->type, .data = data[2]};
    for (int64_t i = 0; i < loop->count; i++) {
        int64_t a = tensor_integer(&left, i * loop->step[1]), result;
        int64_t b = tensor_integer(&right, i * loop->step[2]);
        if (op_is(t->op, "Add"))
            __builtin_add_overflow(a, b, &result);
        else if (op_is(t->op, "Sub"))
            __builtin_sub_overflow(a, b, &result);
        else if (op_is(t->op, "Max") || op_is(t->op, "Min"))
            result = (a > b) == op_is(t->op, "Max") ? a : b;
        else if (op_is(t->op, "Mul") || b == 0 || b == -1)
            __builtin_mul_overflow(a, b, &result);
        else
            result = a / b;
        tensor_set_integer(&(struct tensor){t->out->type, .data = data[0]}, i * loop->step[0],
                           result);
    }
}

static void combine(const struct task *t, walk_function *float_loop)
{
    struct view views[] = {*t->out, binary_operand(t, 0), {0}};
    if (t->input_count == 1)
        view_copy(t->out, t->in);
    for (size_t i = 1; i < t->input_count; i++, views[1] = *t->out) {
        views[2] = binary_operand(t, i);
        walk(views, 3, t->out->type == DTYPE_FLOAT32 ? float_loop : integer_loop, t);
    }
}

enum { NO_KERNEL = -1 };

/* name, most inputs, whether it takes integers, the kernel's name for it, formula */
// clang-format off
#define BINARY_OPERATORS(X)                                                \
    X(Add,   2,        true,  ARITHMETIC_ADD, a + b)                       \
    X(Sub,   2,        true,  ARITHMETIC_SUB, a - b)                       \
    X(Mul,   2,        true,  ARITHMETIC_MUL, a * b)                       \
    X(Div,   2,        true,  ARITHMETIC_DIV, a / b)                       \
    X(Pow,   2,        false, NO_KERNEL,      b == 2 ? a * a : powf(a, b)) \
    X(PRelu, 2,        false, NO_KERNEL,      a < 0 ? a * b : a)           \
    X(Max,   VARIADIC, true,  NO_KERNEL,      a > b || isnan(a) ? a : b)   \
    X(Min,   VARIADIC, true,  NO_KERNEL,      a < b || isnan(a) ? a : b)   \
    X(Sum,   VARIADIC, false, ARITHMETIC_ADD, a + b)
// clang-format on

static bool run_kernel(const struct task *t, int how, void *const data[], const struct loop *loop)
{
    const ptrdiff_t *step = loop->step;
    if (how == NO_KERNEL || step[0] != 1 || (size_t)step[1] > 1 || (size_t)step[2] > 1)
        return false;
    t->kernels->arithmetic((enum arithmetic)how, data[0], data[1], step[1], data[2], step[2],
                           loop->count);
    return true;
}

#define DEFINE_RUN(name, most_inputs, integers, kernel, formula)                           \
    static void name##_loop(void *const data[], const struct loop *loop, const void *task) \
    {                                                                                      \
        if (run_kernel(task, kernel, data, loop))                                          \
            return;                                                                        \
        for (int64_t i = 0; i < loop->count; i++) {                                        \
            float a = ((const float *)data[1])[i * loop->step[1]];                         \
            float b = ((const float *)data[2])[i * loop->step[2]];                         \
            ((float *)data[0])[i * loop->step[0]] = formula;                               \
        }                                                                                  \
    }                                                                                      \
    static void name##_run(const struct task *t)                                           \
    {                                                                                      \
        combine(t, name##_loop);                                                           \
    }
BINARY_OPERATORS(DEFINE_RUN)

#define AS_ROW(op, most_inputs, integers, kernel, op_formula)      \
    {.name = #op,                                                  \
     .attributes = (most_inputs) == 2 ? "axis:i broadcast:i" : "", \
     .min_inputs = (most_inputs) == 2 ? 2 : 1,                     \
     .max_inputs = (most_inputs),                                  \
     .any_type = (integers),                                       \
     .formula = #op_formula,                                       \
     .infer = binary_infer,                                        \
     .run = op##_run},

const struct op binary_ops[] = {BINARY_OPERATORS(AS_ROW){0}};
