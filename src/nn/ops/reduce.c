#include "nn/ops/reduce.h"

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

enum { SUMMED_PIXELS = 64 };

/* The axes that are averaged over, as a bit set. */
static int reduced_axes(const struct task *t, struct error *e)
{
    int all = (1 << t->in->shape.rank) - 1;
    if (op_is(t->op, "GlobalAveragePool"))
        return expect_rank(t->in, 3, MAX_RANK, e) < 0 ? -1 : all & ~3;
    struct integers axes;
    if (task_integers(t, 1, "axes", &axes, e) < 0)
        return -1;
    if (axes.count == 0 && attribute_int(t->step, "noop_with_empty_axes", 0))
        return 0;
    return axes.count ? resolve_axes(&axes, t->in->shape.rank, e) : all;
}

static int mean_infer(struct task *t, struct error *e)
{
    int axes = reduced_axes(t, e);
    if (axes < 0)
        return -1;
    struct shape *out = &t->out->shape;
    out->rank = 0;
    for (int axis = 0; axis < t->in->shape.rank; axis++) {
        if (!(axes & 1 << axis))
            out->dim[out->rank++] = t->in->shape.dim[axis];
        else if (attribute_int(t->step, "keepdims", 1))
            out->dim[out->rank++] = 1;
    }
    t->scratch_floats = 3 * shape_elements(out); /* doubles, and a float for each */
    return 0;
}

/* The sums are doubles: a float would drift over a large image. */
static void add_up(void *const data[], const struct loop *loop, const void *context)
{
    (void)context;
    const float *x = data[0];
    double *sums = data[1], sum = 0;
    if (loop->step[1] == 0) {
        for (int64_t i = 0; i < loop->count; i++)
            sum += x[i * loop->step[0]];
        *sums += sum;
        return;
    }
    for (int64_t i = 0; i < loop->count; i++)
        sums[i * loop->step[1]] += x[i * loop->step[0]];
}

struct view reduce_targets(const struct task *t)
{
    struct error checked_by_infer;
    int axes = reduced_axes(t, &checked_by_infer);
    struct view targets = {.shape = t->in->shape};
    for (int axis = 0; axis < targets.shape.rank; axis++)
        if (axes & 1 << axis)
            targets.shape.dim[axis] = 1;
    view_make_dense(&targets);
    return view_broadcast(&targets, &t->in->shape);
}

/* The mean of each channel of an image. A column is short enough to be summed in floats. */
static bool add_up_columns(const struct task *t, const struct view *totals)
{
    if (t->in->shape.rank != 4 || !view_has_adjacent_channels(t->in) || totals->stride[1] != 1 ||
        totals->stride[2] != 0 || totals->stride[3] != 0 || shape_elements(&t->in->shape) == 0)
        return false;
    float *column = t->scratch + 2 * shape_elements(&t->out->shape);
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++) {
        struct plane in = view_plane(t->in, item);
        struct pooling pooling = {.count = 1,
                                  .channels = in.channels,
                                  .height = in.height,
                                  .y_stride = in.y_stride,
                                  .x_stride = in.x_stride,
                                  .out.data = column,
                                  .average = true,
                                  .scale = 1};
        for (ptrdiff_t x = 0; x < in.width; x += (ptrdiff_t)pooling.width) {
            pooling.width = MIN(divide_up(SUMMED_PIXELS, in.height), (size_t)(in.width - x));
            pooling.in = plane_pixel(&in, 0, x);
            t->kernels->pool(&pooling);
            for (ptrdiff_t c = 0; c < in.channels; c++)
                ((double *)totals->data)[item * totals->stride[0] + c] += column[c];
        }
    }
    return true;
}

static void mean_run(const struct task *t)
{
    size_t count = shape_elements(&t->out->shape);
    double *sums = (double *)t->scratch;
    for (size_t i = 0; i < count; i++)
        sums[i] = 0;
    struct view totals = reduce_targets(t);
    totals.type = DTYPE_INT64; /* a walk minds only the size */
    totals.data = sums;
    if (!add_up_columns(t, &totals))
        walk((struct view[]){*t->in, totals}, 2, add_up, NULL);

    double share = (double)count / (double)shape_elements(&t->in->shape);
    for (size_t i = 0; i < count; i++)
        ((float *)t->out->data)[i] = (float)(sums[i] * share);
}

const struct op reduce_ops[] = {
    {
        .name = "ReduceMean",
        .attributes = "axes:I keepdims:i noop_with_empty_axes:i",
        .min_inputs = 1,
        .max_inputs = 2,
        .indices = INPUT(1),
        .writes = LAYOUT_DENSE,
        .infer = mean_infer,
        .run = mean_run,
    },
    {
        .name = "GlobalAveragePool",
        .min_inputs = 1,
        .max_inputs = 1,
        .writes = LAYOUT_DENSE,
        .infer = mean_infer,
        .run = mean_run,
    },
    {0},
};
