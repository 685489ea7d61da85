/* ConvTranspose. One product gives each pixel's share of every place of its window, a column of
 * pixels at a time; the shares are then spread over the result. */
#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/epilogue.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"
#include "nn/ops/window.h"

/* The state of a step. */
struct deconv {
    struct window window;
    size_t inputs, outputs, groups;
    int64_t extra[2]; /* output_padding, down and across */
    bool tiles;       /* the windows lie edge to edge, so each result has one share */
    /* One for each group. Columns go through the window's columns, its rows, then the channels. */
    struct matrix *weights;
    float *bias; /* once for each place of the window */
};

static bool tiles(const struct window_axis *axis, int64_t extra)
{
    return axis->size == axis->stride && axis->dilation == 1 && !axis->pad_before &&
           !axis->pad_after && !extra;
}

static int deconv_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    const struct shape *filters = &step_constant(step, loader, 1)->shape;
    int64_t groups = attribute_int(step, "group", 1);
    if (filters->rank < 3 || shape_elements(filters) == 0 || groups < 1 || filters->dim[0] % groups)
        return fail(e, ERR_BAD_MODEL, "weights of shape %s do not fit the groups",
                    shape_text(filters).text);
    struct deconv *d = step_new_state(step, loader, sizeof *d, e);
    if (!d || window_parse(&d->window, step, filters->dim + 2, filters->rank - 2, e) < 0)
        return -1;
    if (d->window.auto_pad != PAD_AS_GIVEN)
        return fail(e, ERR_UNSUPPORTED_MODEL, "auto_pad is not supported; give the pads");
    const struct attribute *extra = node_attribute(step->node, "output_padding");
    if (extra && extra->count != (size_t)filters->rank - 2)
        return fail(e, ERR_BAD_MODEL,
                    "output_padding needs a number for each of the window's axes");
    for (size_t i = 0; extra && i < extra->count; i++) {
        if (extra->ints[i] < 0 || extra->ints[i] > MAX_ELEMENTS)
            return fail(e, ERR_BAD_MODEL, "output_padding is out of range");
        d->extra[2 - extra->count + i] = extra->ints[i];
    }
    d->groups = groups;
    d->inputs = filters->dim[0];
    d->outputs = filters->dim[1] * groups;
    d->tiles = groups == 1 && filters->rank == 4 && tiles(&d->window.y, d->extra[0]) &&
               tiles(&d->window.x, d->extra[1]);
    step->fusion.rank = filters->rank;
    step->fusion.axis = 1;
    step->fusion.channels = d->outputs;
    return 0;
}

static int deconv_pack(struct step *step, const struct loader *loader, struct error *e)
{
    struct deconv *d = step->state;
    const struct affine *after = &step->fusion.after;
    const float *bias, *filter = step_constant(step, loader, 1)->data;
    if (step_weight(step, loader, 2, (struct shape){1, {d->outputs}}, &bias, e) < 0)
        return -1;
    size_t height = d->window.y.size, width = d->window.x.size, outputs = d->outputs / d->groups;
    d->weights = pool_alloc(loader->pool, d->groups, sizeof *d->weights);
    d->bias = pool_alloc(loader->pool, height * width * d->outputs, sizeof *d->bias);
    if (!d->weights || !d->bias)
        return fail_no_memory(e);
    for (size_t i = 0, n = 0; i < height * width * d->outputs; n = ++i % d->outputs)
        d->bias[i] = (bias ? bias[n] : 0) * (after->scale ? after->scale[n] : 1) +
                     (after->scale ? after->shift[n] : 0);
    for (size_t group = 0; group < d->groups; group++) {
        struct matrix *m = &d->weights[group];
        *m = matrix_layout(d->inputs / d->groups, height * width * outputs, loader->kernels->panel);
        m->data = pool_alloc(loader->pool, matrix_floats(m), sizeof *m->data);
        if (!m->data)
            return fail_no_memory(e);
        for (size_t i = 0; i < m->depth * m->columns; i++, filter++) {
            size_t x = i % width, y = i / width % height, n = i / (width * height) % outputs;
            matrix_column(m, (x * height + y) * outputs + n)[i / m->columns * m->panel] =
                *filter * (after->scale ? after->scale[group * outputs + n] : 1);
        }
    }
    return 0;
}

static int64_t spread_length(const struct window_axis *axis, int64_t length, int64_t extra)
{
    return (length - 1) * axis->stride + window_span(axis) + extra - axis->pad_before -
           axis->pad_after;
}

static int deconv_infer(struct task *t, struct error *e)
{
    const struct deconv *d = t->step->state;
    const struct window *w = &d->window;
    if (expect_rank(t->in, w->rank, w->rank, e) < 0)
        return -1;
    struct plane in = view_plane(t->in, 0);
    if ((size_t)in.channels != d->inputs || in.height * in.width == 0)
        return fail(e, ERR_BAD_TENSOR, "input is %s, need pixels of %zu channels",
                    shape_text(&t->in->shape).text, d->inputs);
    t->out->shape.dim[1] = (int64_t)d->outputs;
    t->out->shape.dim[2] = spread_length(&w->y, in.height, d->extra[0]);
    t->out->shape.dim[w->rank - 1] = spread_length(&w->x, in.width, d->extra[1]);
    t->scratch_floats = in.height * d->weights->columns;
    t->flops = 2.0 * (double)shape_elements(&t->in->shape) * (double)d->weights->columns;
    if (d->tiles) {
        t->reach = ZOOMED(w->x.stride);
        t->reach_down = ZOOMED(w->y.stride);
    }
    return 0;
}

/* Leaves the shares of a column of the input in the scratch. */
static void multiply(const struct task *t, const struct plane *in, ptrdiff_t x, size_t group)
{
    const struct deconv *d = t->step->state;
    const struct matrix *m = &d->weights[group];
    t->kernels->gemm(&(struct gemm){
        .rows = in->height,
        .a = plane_pixel(in, 0, x) + group * m->depth,
        .a_stride = in->height > 1 ? (size_t)in->y_stride : m->depth,
        .b = m,
        .bias = d->tiles ? d->bias : NULL,
        .low = d->tiles ? t->step->fusion.after.low : -INFINITY,
        .c = t->scratch,
        .c_stride = m->columns,
    });
}

static void lay_tiles(const struct task *t, int64_t item)
{
    const struct deconv *d = t->step->state;
    struct plane in = view_plane(t->in, item);
    ptrdiff_t height = d->window.y.size, outputs = (ptrdiff_t)d->outputs,
              columns = (ptrdiff_t)d->weights->columns;
    for (ptrdiff_t x = 0; x < in.width; x++) {
        multiply(t, &in, x, 0);
        epilogue_run(t, (struct pixels){t->scratch, columns}, (struct pixels){0}, in.height,
                     columns);
        struct view to = view_of_blocks(t->out, height, d->window.x.size);
        view_narrow(&to, 0, item, 1);
        view_narrow(&to, 3, x, 1);
        view_copy(&to, &(struct view){to.type,
                                      to.shape,
                                      {0, 1, columns, 0, outputs, height * outputs},
                                      .data = t->scratch});
    }
}

static void add_shares(const struct task *t, const struct plane *out, ptrdiff_t rows, ptrdiff_t x,
                       size_t group)
{
    const struct deconv *d = t->step->state;
    const struct window *w = &d->window;
    size_t outputs = d->outputs / d->groups;
    const float *share = t->scratch;
    for (ptrdiff_t y = 0; y < rows; y++) {
        for (int64_t tap = 0; tap < w->x.size * w->y.size; tap++, share += outputs) {
            ptrdiff_t row = y * w->y.stride + tap % w->y.size * w->y.dilation - w->y.pad_before;
            ptrdiff_t column = x * w->x.stride + tap / w->y.size * w->x.dilation - w->x.pad_before;
            if (row < 0 || row >= out->height || column < 0 || column >= out->width)
                continue;
            float *sums = plane_pixel(out, row, column) + group * outputs;
            t->kernels->arithmetic(ARITHMETIC_ADD, sums, sums, 1, share, 1, outputs);
        }
    }
}

static void overlap_windows(const struct task *t, int64_t item)
{
    const struct deconv *d = t->step->state;
    struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
    struct pixels all = {out.data, out.y_stride};
    size_t count = out.height * out.width;
    for (size_t i = 0; i < count; i++)
        memcpy(all.data + i * all.stride, d->bias, d->outputs * sizeof(float));
    for (ptrdiff_t x = 0; x < in.width; x++) {
        for (size_t group = 0; group < d->groups; group++) {
            multiply(t, &in, x, group);
            add_shares(t, &out, in.height, x, group);
        }
    }
    t->kernels->affine(all, all, count, d->outputs,
                       &(struct affine){.low = t->step->fusion.after.low});
    epilogue_run(t, all, (struct pixels){0}, count, d->outputs);
}

static void deconv_run(const struct task *t)
{
    const struct deconv *d = t->step->state;
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++)
        (d->tiles ? lay_tiles : overlap_windows)(t, item);
}

const struct op deconv_ops[] = {
    {
        .name = "ConvTranspose",
        .notes = "1-D and 2-D; auto_pad only NOTSET or VALID.",
        .attributes = WINDOW_ATTRIBUTES " group:i output_padding:I",
        .min_inputs = 2,
        .max_inputs = 3,
        .weights = INPUT(1) | INPUT(2),
        .reads = LAYOUT_PIXELS,
        .writes = LAYOUT_PIXELS,
        .prepare = deconv_prepare,
        .pack = deconv_pack,
        .infer = deconv_infer,
        .run = deconv_run,
    },
    {0},
};
