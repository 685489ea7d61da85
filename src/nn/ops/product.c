/* Gemm and MatMul. A constant B is packed once; any other is packed into scratch for each run. */
#include "nn/ops/product.h"

#include "nn/ops/arguments.h"
#include "nn/ops/epilogue.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

enum { A, B, C };

static const struct tensor *constant_floats(const struct step *step, const struct loader *loader,
                                            size_t input)
{
    const struct tensor *tensor = step_constant(step, loader, input);
    return tensor && tensor->type == DTYPE_FLOAT32 ? tensor : NULL;
}

/* C, if it is a constant that is the same for every row. */
static const struct tensor *constant_bias(const struct step *step, const struct loader *loader)
{
    const struct product *p = step->state;
    const struct tensor *c = constant_floats(step, loader, C);
    if (!c || c->shape.rank > 2 || (c->shape.rank == 2 && c->shape.dim[0] != 1))
        return NULL;
    return shape_elements(&c->shape) == 1 || shape_elements(&c->shape) == p->weights.columns ? c
                                                                                             : NULL;
}

static int product_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    struct product *p = step_new_state(step, loader, sizeof *p, e);
    if (!p)
        return -1;
    p->transpose_a = attribute_int(step, "transA", 0);
    p->transpose_b = attribute_int(step, "transB", 0);
    p->alpha = attribute_float(step, "alpha", 1);
    p->beta = attribute_float(step, "beta", 1);

    const struct tensor *b = constant_floats(step, loader, B);
    if (!b || b->shape.rank != 2 || shape_elements(&b->shape) == 0)
        return 0;
    p->weights = matrix_layout(b->shape.dim[p->transpose_b], b->shape.dim[!p->transpose_b],
                               loader->kernels->panel);
    if (!step_has_input(step, C) || constant_bias(step, loader)) {
        /* Of a MatMul's result, only the last axis is known. */
        step->fusion.axis = op_is(step->op, "Gemm");
        step->fusion.rank = step->fusion.axis + 1;
        step->fusion.channels = p->weights.columns;
        step->fusion.can_add = true;
    }
    return 0;
}

static void fill_weights(const struct product *p, const struct matrix *m, const float *b)
{
    matrix_fill(m, b, p->transpose_b ? 1 : m->columns, p->transpose_b ? m->depth : 1, p->alpha);
}

int product_pack_bias(struct step *step, const struct loader *loader, struct error *e)
{
    struct product *p = step->state;
    p->bias = pool_alloc(loader->pool, p->weights.columns, sizeof *p->bias);
    if (!p->bias)
        return fail_no_memory(e);
    const struct tensor *c = constant_bias(step, loader);
    const struct affine *after = &step->fusion.after;
    for (size_t n = 0; n < p->weights.columns; n++) {
        if (c)
            p->bias[n] = p->beta * ((const float *)c->data)[shape_elements(&c->shape) > 1 ? n : 0];
        if (after->scale)
            p->bias[n] = p->bias[n] * after->scale[n] + after->shift[n];
    }
    if (c)
        step->inputs[C] = NO_VALUE;
    return 0;
}

static int product_pack(struct step *step, const struct loader *loader, struct error *e)
{
    struct product *p = step->state;
    struct matrix *m = &p->weights;
    if (m->columns == 0)
        return 0;
    m->data = pool_alloc(loader->pool, matrix_floats(m), sizeof *m->data);
    if (!m->data)
        return fail_no_memory(e);
    fill_weights(p, m, step_constant(step, loader, B)->data);
    step->inputs[B] = NO_VALUE;
    const float *scale = step->fusion.after.scale;
    for (size_t n = 0; scale && n < m->columns; n++)
        if (scale[n] != 1)
            matrix_scale_column(m, n, scale[n]);
    return product_pack_bias(step, loader, e);
}

/* A matrix, or a stack of them. */
struct stack {
    struct shape batch;
    int64_t rows, columns;
};

static struct stack stack_of(const struct shape *shape, bool transposed, bool vector_is_column)
{
    if (shape->rank == 1)
        return vector_is_column ? (struct stack){{0}, shape->dim[0], 1}
                                : (struct stack){{0}, 1, shape->dim[0]};
    struct stack stack = {*shape, shape->dim[shape->rank - 2 + transposed],
                          shape->dim[shape->rank - 1 - transposed]};
    stack.batch.rank -= 2;
    return stack;
}

static void find_operands(const struct task *t, struct stack *a, struct stack *b)
{
    const struct product *p = t->step->state;
    *a = stack_of(&t->in[A].shape, p->transpose_a, false);
    if (p->weights.data)
        *b = (struct stack){{0}, (int64_t)p->weights.depth, (int64_t)p->weights.columns};
    else
        *b = stack_of(&t->in[B].shape, p->transpose_b, true);
}

static int check_addend(const struct task *t, struct error *e)
{
    struct shape shape = t->out->shape;
    if (t->input_count <= C || !t->in[C].type)
        return 0;
    if (shape_broadcast(&shape, &t->in[C].shape, e) < 0 || !shape_equal(&shape, &t->out->shape))
        return fail(e, ERR_BAD_TENSOR, "C of shape %s does not broadcast to %s",
                    shape_text(&t->in[C].shape).text, shape_text(&t->out->shape).text);
    return 0;
}

static int product_infer(struct task *t, struct error *e)
{
    const struct product *p = t->step->state;
    bool is_gemm = op_is(t->op, "Gemm");
    for (size_t i = A; i <= (p->weights.data ? A : B); i++)
        if (expect_rank(&t->in[i], is_gemm ? 2 : 1, is_gemm ? 2 : MAX_RANK, e) < 0)
            return -1;
    struct stack a, b;
    find_operands(t, &a, &b);
    if (a.columns != b.rows)
        return fail(e, ERR_BAD_TENSOR, "A has %zu columns, but B has %zu rows", (size_t)a.columns,
                    (size_t)b.rows);
    struct shape *out = &t->out->shape;
    *out = a.batch;
    if (shape_broadcast(out, &b.batch, e) < 0)
        return -1;
    if (t->in[A].shape.rank > 1)
        out->dim[out->rank++] = a.rows;
    if (p->weights.data || t->in[B].shape.rank > 1)
        out->dim[out->rank++] = b.columns;

    struct matrix packed = matrix_layout(b.rows, b.columns, t->kernels->panel);
    t->scratch_floats =
        (p->transpose_a ? a.rows * a.columns : 0) + (p->weights.data ? 0 : matrix_floats(&packed));
    t->flops = 2.0 * (double)shape_elements(out) * (double)a.columns;
    return check_addend(t, e);
}

/* Which matrix of a stack meets matrix `index` of the broadcast result. */
static size_t stack_index(const struct stack *stack, const struct shape *batch, size_t index)
{
    size_t own = 0, stride = 1;
    for (int back = 1; back <= stack->batch.rank; back++) {
        size_t size = stack->batch.dim[stack->batch.rank - back];
        own += index % batch->dim[batch->rank - back] % size * stride;
        index /= batch->dim[batch->rank - back];
        stride *= size;
    }
    return own;
}

static void multiply_stacks(const struct task *t, struct gemm g, float *scratch)
{
    struct stack a, b;
    find_operands(t, &a, &b);
    struct shape batch = t->out->shape;
    batch.rank = MAX(a.batch.rank, b.batch.rank);
    struct matrix packed = matrix_layout(b.rows, b.columns, t->kernels->panel);
    const float *first_a = g.a, *first_b = t->in[B].data;
    packed.data = scratch;
    g.b = &packed;
    g.rows = a.rows;
    for (size_t i = 0; i < shape_elements(&batch); i++, g.c += a.rows * b.columns) {
        fill_weights(t->step->state, &packed,
                     first_b + stack_index(&b, &batch, i) * b.rows * b.columns);
        g.a = first_a + stack_index(&a, &batch, i) * a.rows * a.columns;
        t->kernels->gemm(&g);
    }
}

static void add_scaled(void *const data[], const struct loop *loop, const void *beta)
{
    for (int64_t i = 0; i < loop->count; i++)
        ((float *)data[0])[i * loop->step[0]] +=
            *(const float *)beta * ((const float *)data[1])[i * loop->step[1]];
}

static void product_run(const struct task *t)
{
    const struct product *p = t->step->state;
    struct stack a, b;
    find_operands(t, &a, &b);
    struct gemm g = {
        .rows = shape_elements(&a.batch) * a.rows,
        .a = t->in[A].data,
        .a_stride = a.columns,
        .b = &p->weights,
        .bias = p->bias,
        .low = t->step->fusion.after.low,
        .c = t->out->data,
        .c_stride = b.columns,
    };
    float *scratch = t->scratch;
    if (p->transpose_a) {
        struct matrix rows = {a.rows, a.columns, MAX(a.columns, 1), scratch};
        matrix_fill(&rows, g.a, 1, a.rows, 1);
        g.a = scratch;
        scratch += a.rows * a.columns;
    }
    if (p->weights.data)
        t->kernels->gemm(&g);
    else
        multiply_stacks(t, g, scratch);
    if (t->input_count > C && t->in[C].type)
        walk((struct view[]){*t->out, view_broadcast(&t->in[C], &t->out->shape)}, 2, add_scaled,
             &p->beta);
    epilogue_run(t, (struct pixels){g.c, g.c_stride},
                 (struct pixels){has_residual(t) ? t->in[RESIDUAL].data : NULL, g.c_stride}, g.rows,
                 b.columns);
}

#define ROW(op, op_attributes, most_inputs)                                                        \
    {                                                                                              \
        .name = (op), .attributes = (op_attributes), .min_inputs = 2, .max_inputs = (most_inputs), \
        .reads = LAYOUT_DENSE, .writes = LAYOUT_DENSE, .prepare = product_prepare,                 \
        .pack = product_pack, .infer = product_infer, .run = product_run                           \
    }

const struct op product_ops[] = {
    ROW("Gemm", "alpha:f beta:f transA:i transB:i broadcast:i", 3),
    ROW("MatMul", "", 2),
    {0},
};
