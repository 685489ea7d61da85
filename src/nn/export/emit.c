#include "nn/export/emit.h"

#include <stdio.h>
#include <string.h>

#include "nn/export/source.h"
#include "nn/ops/batchnorm.h"
#include "nn/ops/binary.h"
#include "nn/ops/product.h"
#include "nn/ops/reduce.h"
#include "nn/ops/softmax.h"
#include "nn/ops/table.h"
#include "nn/ops/unary.h"

enum { MAX_BODY = 256 };

static void emit_copy(struct buffer *out, const struct task *t)
{
    source_loops(out, (struct view[]){*t->out, *t->in}, 2, "out0[i0] = in0[i1];");
}

static void emit_unary(struct buffer *out, const struct task *t)
{
    const struct unary *unary = t->step->state;
    char body[MAX_BODY];
    if (strstr(t->op->formula, "alpha"))
        source_scalar(out, "alpha", unary->alpha);
    if (strstr(t->op->formula, "beta"))
        source_scalar(out, "beta", unary->beta);
    snprintf(body, sizeof body, "float x = in0[i1]; out0[i0] = %s;", t->op->formula);
    source_loops(out, (struct view[]){*t->out, *t->in}, 2, body);
}

static void emit_binary(struct buffer *out, const struct task *t)
{
    struct view views[] = {*t->out, binary_operand(t, 0), {0}};
    if (t->input_count == 1)
        emit_copy(out, t);
    for (size_t i = 1; i < t->input_count; i++, views[1] = *t->out) {
        char body[MAX_BODY];
        snprintf(body, sizeof body, "float a = %s[i1], b = in%zu[i2]; out0[i0] = %s;",
                 i == 1 ? "in0" : "out0", i, t->op->formula);
        views[2] = binary_operand(t, i);
        source_loops(out, views, 3, body);
    }
}

static void emit_batchnorm(struct buffer *out, const struct task *t)
{
    const struct batchnorm *norm = t->step->state;
    const struct view channel = {.shape = t->in->shape, .stride[1] = 1};
    source_array(out, "scale", norm->affine.scale, norm->channels, 1);
    source_array(out, "shift", norm->affine.shift, norm->channels, 0);
    source_loops(out, (struct view[]){*t->out, *t->in, channel}, 3,
                 "out0[i0] = in0[i1] * scale[i2] + shift[i2];");
}

static void emit_product(struct buffer *out, const struct task *t)
{
    const struct product *p = t->step->state;
    int64_t depth = (int64_t)p->weights.depth, columns = (int64_t)p->weights.columns;
    int64_t rows = (int64_t)shape_elements(&t->out->shape) / columns;
    SOURCE_SIZES(out, {"ROWS", rows}, {"DEPTH", depth}, {"COLUMNS", columns},
                 {"ROW_STEP", p->transpose_a ? 1 : depth}, {"K_STEP", p->transpose_a ? rows : 1});
    source_matrices(out, "weights", &p->weights, 1);
    source_array(out, "bias", p->bias, columns, 0);
    source_scalar(out, "low", t->step->fusion.after.low);
    buffer_puts(
        out, "    for (long row = 0; row < ROWS; row++) {\n"
             "        float *y = out0 + row * COLUMNS;\n"
             "        for (long n = 0; n < COLUMNS; n++)\n"
             "            y[n] = bias[n];\n"
             "        for (long k = 0; k < DEPTH; k++)\n"
             "            add_scaled(y, in0[row * ROW_STEP + k * K_STEP], weights + k * COLUMNS, "
             "COLUMNS);\n"
             "        for (long n = 0; n < COLUMNS; n++)\n"
             "            y[n] = larger(low, y[n]);\n"
             "    }\n");
    if (t->input_count > 2 && t->in[2].type) {
        source_scalar(out, "beta", p->beta);
        source_loops(out, (struct view[]){*t->out, view_broadcast(&t->in[2], &t->out->shape)}, 2,
                     "out0[i0] += beta * in2[i1];");
    }
}

static void emit_softmax(struct buffer *out, const struct task *t)
{
    struct softmax_extent extent = softmax_extent(t);
    SOURCE_SIZES(out, {"OUTER", extent.outer}, {"LENGTH", extent.length}, {"INNER", extent.inner});
    buffer_printf(out,
                  "    for (long row = 0; row < (long)OUTER * INNER; row++) {\n"
                  "        long start = row / INNER * LENGTH * INNER + row %% INNER;\n"
                  "        long end = start + (long)LENGTH * INNER;\n"
                  "        float largest = -INFINITY, sum = 0;\n"
                  "        for (long i = start; i < end; i += INNER)\n"
                  "            largest = larger(largest, in0[i]);\n"
                  "        for (long i = start; i < end; i += INNER)\n"
                  "            sum += expf(in0[i] - largest);\n"
                  "        for (long i = start; i < end; i += INNER)\n"
                  "            out0[i] = %s;\n"
                  "    }\n",
                  op_is(t->op, "Softmax") ? "expf(in0[i] - largest) / sum"
                                          : "in0[i] - largest - logf(sum)");
}

static void emit_mean(struct buffer *out, const struct task *t)
{
    source_scalar(out, "share",
                  (float)shape_elements(&t->out->shape) / (float)shape_elements(&t->in->shape));
    source_loops(out, t->out, 1, "out0[i0] = 0;");
    source_loops(out, (struct view[]){*t->in, reduce_targets(t)}, 2, "out0[i1] += in0[i0];");
    source_loops(out, t->out, 1, "out0[i0] *= share;");
}

typedef void emitter(struct buffer *out, const struct task *task);

static emitter *find_emitter(const struct op *op)
{
    static const struct {
        const char *name;
        emitter *emit;
    } emitters[] = {
        {"AveragePool", emit_pool},
        {"BatchNormalization", emit_batchnorm},
        {"Conv", emit_conv},
        {"Copy", emit_copy},
        {"GRU", emit_recurrent},
        {"Gemm", emit_product},
        {"GlobalAveragePool", emit_mean},
        {"LSTM", emit_recurrent},
        {"LogSoftmax", emit_softmax},
        {"MatMul", emit_product},
        {"MaxPool", emit_pool},
        {"ReduceMean", emit_mean},
        {"Softmax", emit_softmax},
    };
    if (op->formula)
        return op->activates ? emit_unary : emit_binary;
    for (size_t i = 0; i < COUNT_OF(emitters); i++)
        if (op_is(op, emitters[i].name))
            return emitters[i].emit;
    return NULL;
}

int emit_task(struct buffer *out, const struct task *t, struct error *e)
{
    emitter *emit = find_emitter(t->op);
    if (!emit)
        return fail(e, ERR_UNSUPPORTED_MODEL, "this operator cannot be exported");
    if (emit == emit_product && t->in[1].type)
        return fail(e, ERR_UNSUPPORTED_MODEL, "cannot be exported unless B is a constant matrix");
    emit(out, t);
    return 0;
}
