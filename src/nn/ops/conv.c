#include "nn/ops/conv.h"

#include "nn/kernels/winograd_weights.h"
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

/* Below the first, the transforms cost more than they save. Past the second, weights four times
 * as large no longer stay in any cache. */
enum { WINOGRAD_MIN_CHANNELS = 8, WINOGRAD_MAX_FILTERS = 256 * 256 };

static const struct {
    size_t (*scratch_floats)(const struct task *task);
    void (*run)(const struct task *task);
} methods[] = {
    [CONV_DIRECT] = {conv_direct_scratch, conv_direct_run},
    [CONV_DEPTHWISE] = {NULL, conv_depthwise_run},
    [CONV_WINOGRAD] = {conv_winograd_scratch, conv_winograd_run},
};

static bool suits_winograd(const struct window_axis *axis)
{
    return axis->size == 3 && axis->stride == 1 && axis->dilation == 1;
}

static int conv_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    const struct shape *filters = &step_constant(step, loader, 1)->shape;
    int64_t groups = attribute_int(step, "group", 1);
    if (filters->rank < 3 || shape_elements(filters) == 0 || groups < 1 || filters->dim[0] % groups)
        return fail(e, ERR_BAD_MODEL, "weights of shape %s do not fit the groups",
                    shape_text(filters).text);
    struct conv *conv = step_new_state(step, loader, sizeof *conv, e);
    if (!conv || window_parse(&conv->window, step, filters->dim + 2, filters->rank - 2, e) < 0)
        return -1;
    conv->groups = groups;
    conv->outputs = filters->dim[0];
    conv->inputs = filters->dim[1] * groups;

    if (groups > 1 && conv->inputs == conv->groups && conv->outputs == conv->groups)
        conv->method = CONV_DEPTHWISE;
    else if (loader->winograd && groups == 1 && suits_winograd(&conv->window.y) &&
             suits_winograd(&conv->window.x) &&
             MIN(conv->inputs, conv->outputs) >= WINOGRAD_MIN_CHANNELS &&
             conv->inputs * conv->outputs <= WINOGRAD_MAX_FILTERS)
        conv->method = CONV_WINOGRAD;

    step->fusion.rank = filters->rank;
    step->fusion.axis = 1;
    step->fusion.channels = conv->outputs;
    step->fusion.can_add = true;
    step->fusion.can_pool = conv->method != CONV_DEPTHWISE;
    step->fusion.input_channels = conv->method == CONV_DEPTHWISE ? 0 : conv->inputs;
    return 0;
}

static size_t filter_size(const struct conv *conv)
{
    return conv->window.y.size * conv->window.x.size * conv->inputs / conv->groups;
}

/* Filters of [columns][channels][height][width] become the matrix that struct conv describes. */
static void pack_direct(const struct matrix *m, const struct window *window, const float *filters,
                        const float *scales)
{
    size_t height = window->y.size, width = window->x.size, channels = m->depth / (height * width);
    for (size_t n = 0; n < m->columns; n++) {
        float *column = matrix_column(m, n);
        for (size_t x = 0; x < width; x++)
            for (size_t y = 0; y < height; y++)
                for (size_t c = 0; c < channels; c++, column += m->panel)
                    *column = filters[((n * channels + c) * height + y) * width + x] * scales[n];
    }
}

static int pack_weights(struct conv *conv, const struct loader *loader, const float *filters,
                        const float *scales, struct error *e)
{
    size_t count = conv->method == CONV_DIRECT ? conv->groups : 1, columns = conv->outputs / count;
    size_t depth = filter_size(conv);
    conv->weights = pool_alloc(loader->pool, count, sizeof *conv->weights);
    if (!conv->weights)
        return fail_no_memory(e);
    for (size_t group = 0; group < count; group++) {
        struct matrix *m = &conv->weights[group];
        *m = conv->method == CONV_WINOGRAD ? winograd_layout(loader->kernels, conv->inputs, columns)
                                           : matrix_layout(depth, columns, loader->kernels->panel);
        m->data = pool_alloc(loader->pool, matrix_floats(m), sizeof *m->data);
        if (!m->data)
            return fail_no_memory(e);
        if (conv->method == CONV_WINOGRAD)
            winograd_pack(m, filters, scales);
        else
            pack_direct(m, &conv->window, filters + group * columns * depth,
                        scales + group * columns);
    }
    return 0;
}

int conv_pack_bias(struct step *step, const struct loader *loader, struct error *e)
{
    struct conv *conv = step->state;
    const struct affine *after = &step->fusion.after;
    const float *bias;
    if (step_weight(step, loader, 2, (struct shape){1, {conv->outputs}}, &bias, e) < 0)
        return -1;
    conv->bias = pool_alloc(loader->pool, conv->outputs, sizeof *conv->bias);
    if (!conv->bias)
        return fail_no_memory(e);
    for (size_t n = 0; n < conv->outputs; n++) {
        conv->bias[n] = bias ? bias[n] : 0;
        if (after->scale)
            conv->bias[n] = conv->bias[n] * after->scale[n] + after->shift[n];
    }
    return 0;
}

static int conv_pack(struct step *step, const struct loader *loader, struct error *e)
{
    struct conv *conv = step->state;
    float *scales = pool_alloc(loader->pool, conv->outputs, sizeof *scales);
    if (!scales)
        return fail_no_memory(e);
    for (size_t n = 0; n < conv->outputs; n++)
        scales[n] = step->fusion.after.scale ? step->fusion.after.scale[n] : 1;
    if (conv_pack_bias(step, loader, e) < 0)
        return -1;
    return pack_weights(conv, loader, step_constant(step, loader, 1)->data, scales, e);
}

int conv_infer_shape(struct task *t, struct error *e)
{
    const struct conv *conv = t->step->state;
    const struct fusion *fusion = &t->step->fusion;
    struct shape *out = &t->out->shape;
    if (window_infer(&conv->window, t, e) < 0)
        return -1;
    if ((size_t)t->in->shape.dim[1] != conv->inputs)
        return fail(e, ERR_BAD_TENSOR, "input is %s, need %zu channels",
                    shape_text(&t->in->shape).text, conv->inputs);
    out->dim[1] = (int64_t)conv->outputs;
    if (shape_check(out, e) < 0)
        return -1;
    t->flops = 2.0 * (double)shape_elements(out) * (double)filter_size(conv);

    int64_t *width = &out->dim[out->rank - 1];
    if (*width < (int64_t)fusion->pool_width || out->dim[2] < (int64_t)fusion->pool_height)
        return fail(e, ERR_BAD_TENSOR, "result %s is smaller than the pool's window after it",
                    shape_text(out).text);
    out->dim[2] /= (int64_t)fusion->pool_height;
    *width /= (int64_t)fusion->pool_width;
    t->reach.span += ((int64_t)fusion->pool_width - 1) * t->reach.stride;
    t->reach.stride *= (int64_t)fusion->pool_width;
    t->reach_down.span += ((int64_t)fusion->pool_height - 1) * t->reach_down.stride;
    t->reach_down.stride *= (int64_t)fusion->pool_height;
    return 0;
}

static int conv_infer(struct task *t, struct error *e)
{
    const struct conv *conv = t->step->state;
    if (conv_infer_shape(t, e) < 0)
        return -1;
    if (conv->method == CONV_WINOGRAD) {
        t->flops /= 4; /* 36 products for 16 results, in place of 144 */
        t->reach.granule = WINOGRAD_OUT / (int64_t)t->step->fusion.pool_width;
        t->reach_down.granule = WINOGRAD_OUT / (int64_t)t->step->fusion.pool_height;
    }
    return 0;
}

static size_t conv_scratch_floats(const struct task *t)
{
    const struct conv *conv = t->step->state;
    return methods[conv->method].scratch_floats ? methods[conv->method].scratch_floats(t) : 0;
}

static void conv_run(const struct task *t)
{
    const struct conv *conv = t->step->state;
    methods[conv->method].run(t);
}

const struct op conv_ops[] = {
    {
        .name = "Conv",
        .notes = "1-D and 2-D.",
        .attributes = WINDOW_ATTRIBUTES " group:i",
        .min_inputs = 2,
        .max_inputs = 3,
        .weights = INPUT(1) | INPUT(2),
        .reads = LAYOUT_PIXELS,
        .writes = LAYOUT_PIXELS,
        .prepare = conv_prepare,
        .pack = conv_pack,
        .infer = conv_infer,
        .scratch_floats = conv_scratch_floats,
        .run = conv_run,
    },
    {0},
};
