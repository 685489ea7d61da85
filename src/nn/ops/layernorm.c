#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

enum { X, SCALE, SHIFT };
enum { Y, MEAN, INVERSE_DEVIATION };

static int first_axis(const struct task *t, struct error *e)
{
    return resolve_axis(attribute_int(t->step, "axis", -1), t->in->shape.rank, e);
}

static int layernorm_infer(struct task *t, struct error *e)
{
    const struct shape *in = &t->in->shape;
    int axis = first_axis(t, e);
    if (axis < 0)
        return -1;
    if (attribute_int(t->step, "stash_type", DTYPE_FLOAT32) != DTYPE_FLOAT32)
        return fail(e, ERR_UNSUPPORTED_MODEL, "stash_type must be float32");
    for (size_t i = SCALE; i <= SHIFT; i++) {
        const struct shape *own = &t->in[i].shape;
        bool fits = own->rank <= in->rank && shape_elements(own) == shape_span(in, axis, in->rank);
        for (int back = 1; fits && back <= MIN(own->rank, in->rank - axis); back++)
            fits = own->dim[own->rank - back] == in->dim[in->rank - back];
        if (t->in[i].type && !fits)
            return fail(e, ERR_UNSUPPORTED_MODEL,
                        "input %zu is %s, need the shape of %s from axis %d", i,
                        shape_text(own).text, shape_text(in).text, axis);
    }
    for (size_t i = MEAN; i < t->output_count; i++)
        for (int later = axis; later < in->rank; later++)
            t->out[i].shape.dim[later] = 1;
    return 0;
}

static void layernorm_run(const struct task *t)
{
    struct error checked_by_infer;
    const struct shape *in = &t->in->shape;
    int axis = first_axis(t, &checked_by_infer);
    size_t length = shape_span(in, axis, in->rank);
    double epsilon = attribute_float(t->step, "epsilon", 1e-5F);
    for (size_t row = 0; row < shape_span(in, 0, axis); row++) {
        const float *x = (const float *)t->in->data + row * length;
        double mean = 0, squares = 0;
        for (size_t i = 0; i < length; i++)
            mean += x[i];
        mean /= (double)length;
        for (size_t i = 0; i < length; i++)
            squares += (x[i] - mean) * (x[i] - mean);
        double inverse = 1 / sqrt(squares / (double)length + epsilon);
        if (t->out[MEAN].type)
            ((float *)t->out[MEAN].data)[row] = (float)mean;
        if (t->out[INVERSE_DEVIATION].type)
            ((float *)t->out[INVERSE_DEVIATION].data)[row] = (float)inverse;
        if (!t->out[Y].type)
            continue;
        float *y = (float *)t->out[Y].data + row * length;
        for (size_t i = 0; i < length; i++)
            y[i] = (float)((x[i] - mean) * inverse);
        t->kernels->multiply_add(y, y, t->in[SCALE].data, t->in[SHIFT].data, length);
    }
}

const struct op layernorm_ops[] = {
    {
        .name = "LayerNormalization",
        .attributes = "axis:i epsilon:f stash_type:i",
        .min_inputs = 2,
        .max_inputs = 3,
        .extra_outputs = 2,
        .reads = LAYOUT_DENSE,
        .writes = LAYOUT_DENSE,
        .infer = layernorm_infer,
        .run = layernorm_run,
    },
    {0},
};
