#include "nn/ops/softmax.h"

#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

/* Before this, the input was flattened to two dimensions at the axis. */
enum { SINGLE_AXIS_OPSET = 13 };

int64_t softmax_axis(const struct step *step)
{
    return attribute_int(step, "axis", step->opset < SINGLE_AXIS_OPSET ? 1 : -1);
}

struct softmax_extent softmax_extent(const struct task *t)
{
    const struct shape *in = &t->in->shape;
    int axis = (int)(softmax_axis(t->step) + in->rank) % in->rank;
    int end = t->step->opset < SINGLE_AXIS_OPSET ? in->rank : axis + 1;
    return (struct softmax_extent){shape_span(in, 0, axis), shape_span(in, axis, end),
                                   shape_span(in, end, in->rank)};
}

static int softmax_infer(struct task *t, struct error *e)
{
    if (resolve_axis(softmax_axis(t->step), t->in->shape.rank, e) < 0)
        return -1;
    struct softmax_extent extent = softmax_extent(t);
    t->scratch_floats = extent.inner > 1 ? extent.length : 0;
    return 0;
}

static void normalize(const struct task *t, void (*function)(float *, const float *, size_t))
{
    struct softmax_extent extent = softmax_extent(t);
    size_t length = extent.length, inner = extent.inner;
    for (size_t row = 0; row < extent.outer * inner; row++) {
        size_t start = row / inner * length * inner + row % inner;
        const float *x = (const float *)t->in->data + start;
        float *y = (float *)t->out->data + start;
        if (inner == 1) {
            function(y, x, length);
            continue;
        }
        for (size_t i = 0; i < length; i++)
            t->scratch[i] = x[i * inner];
        function(t->scratch, t->scratch, length);
        for (size_t i = 0; i < length; i++)
            y[i * inner] = t->scratch[i];
    }
}

static void log_softmax(float *y, const float *x, size_t n)
{
    float largest = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        largest = MAX(x[i], largest);
    for (size_t i = 0; i < n; i++)
        sum += expf(x[i] - largest);
    float log_sum = (float)log(sum);
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] - largest - log_sum;
}

static void softmax_run(const struct task *t)
{
    normalize(t, t->kernels->softmax);
}

static void log_softmax_run(const struct task *t)
{
    normalize(t, log_softmax);
}

#define ROW(op, function)                                                                        \
    {                                                                                            \
        .name = (op), .attributes = "axis:i", .min_inputs = 1, .max_inputs = 1,                  \
        .reads = LAYOUT_DENSE, .writes = LAYOUT_DENSE, .in_place = true, .infer = softmax_infer, \
        .run = (function)                                                                        \
    }

const struct op softmax_ops[] = {
    ROW("Softmax", softmax_run), ROW("LogSoftmax", log_softmax_run), {0}};
