/* A Conv or Gemm absorbs the cheap steps around it, whose results then never reach memory. */
#include <math.h>

#include "nn/exec/steps.h"
#include "nn/ops/batchnorm.h"
#include "nn/ops/table.h"
#include "nn/ops/window.h"

/* The one step that reads a value, if nothing else needs it. */
static struct step *sole_reader(struct network *n, int value)
{
    const struct flow *flow = &n->flows[value];
    if (flow->reader_count != 1 || (size_t)flow->last_reader == n->step_count)
        return NULL;
    return n->steps[flow->last_reader].op ? &n->steps[flow->last_reader] : NULL;
}

static void absorb_next(struct step *step, struct step *next)
{
    step->outputs[0] = next->outputs[0];
    next->op = NULL;
}

/* The constant operand of an Add, Sub, Mul or Div, if it has one number, or one for each channel.
 */
static const struct tensor *channel_operand(const struct network *n, const struct step *step,
                                            const struct step *next)
{
    bool commutes = op_is(next->op, "Add") || op_is(next->op, "Mul");
    if ((!commutes && !op_is(next->op, "Sub") && !op_is(next->op, "Div")) ||
        node_attribute(next->node, "broadcast"))
        return NULL;
    int other = next->inputs[commutes && next->inputs[1] == step->outputs[0] ? 0 : 1];
    const struct tensor *operand = &n->graph->values[other].tensor;
    int missing_axes = step->fusion.rank - operand->shape.rank;
    if (!operand->data || operand->type != DTYPE_FLOAT32 || missing_axes < 0)
        return NULL;
    size_t count = shape_elements(&operand->shape);
    for (size_t i = 0; i < count && count <= step->fusion.channels; i++) {
        float number = ((const float *)operand->data)[i];
        if (!isfinite(number) || (op_is(next->op, "Div") && !isnormal(number)))
            return NULL; /* in the weights, it would turn an infinity into NaN */
    }
    bool per_channel = missing_axes <= 1 && count == step->fusion.channels &&
                       (size_t)operand->shape.dim[1 - missing_axes] == count;
    return count == 1 || per_channel ? operand : NULL;
}

/* If `next` scales and shifts each channel, adds that to `scale` and `shift`. */
static bool compose(const struct network *n, const struct step *step, const struct step *next,
                    float *scale, float *shift)
{
    const struct batchnorm *norm = op_is(next->op, "BatchNormalization") ? next->state : NULL;
    const struct tensor *operand = channel_operand(n, step, next);
    if (norm ? norm->channels != step->fusion.channels : !operand)
        return false;
    for (size_t c = 0; c < step->fusion.channels; c++) {
        float factor = norm ? norm->affine.scale[c] : 1, addend = norm ? norm->affine.shift[c] : 0;
        if (operand) {
            float number = ((const float *)operand->data)[c % shape_elements(&operand->shape)];
            factor = op_is(next->op, "Mul") ? number : op_is(next->op, "Div") ? 1 / number : 1;
            addend = op_is(next->op, "Add") ? number : op_is(next->op, "Sub") ? -number : 0;
        }
        scale[c] *= factor;
        shift[c] = shift[c] * factor + addend;
    }
    return true;
}

static int fuse_output(struct network *n, struct step *step, struct error *e)
{
    struct step *next = sole_reader(n, step->outputs[0]);
    if (!next || !(next->op->formula || op_is(next->op, "BatchNormalization")))
        return 0;
    struct affine *after = &step->fusion.after;
    float *scale = pool_alloc(&n->pool, step->fusion.channels, sizeof *scale);
    float *shift = pool_alloc(&n->pool, step->fusion.channels, sizeof *shift);
    if (!scale || !shift)
        return fail_no_memory(e);
    for (size_t c = 0; c < step->fusion.channels; c++)
        scale[c] = 1;
    for (; next && compose(n, step, next, scale, shift); next = sole_reader(n, step->outputs[0])) {
        after->scale = scale;
        after->shift = shift;
        absorb_next(step, next);
    }
    if (next && op_is(next->op, "Relu")) {
        after->low = 0;
        absorb_next(step, next);
    }
    return 0;
}

static bool is_plain_pool(const struct window_axis *axis)
{
    return axis->size <= 2 && axis->stride == axis->size && axis->dilation == 1 &&
           axis->pad_before == 0 && axis->pad_after == 0;
}

static void fuse_pool(struct network *n, struct step *step)
{
    struct step *next = sole_reader(n, step->outputs[0]);
    const struct window *w = next && op_is(next->op, "MaxPool") ? next->state : NULL;
    if (!w || w->rank != step->fusion.rank || w->auto_pad != PAD_AS_GIVEN || w->ceil_mode ||
        !is_plain_pool(&w->y) || !is_plain_pool(&w->x))
        return;
    step->fusion.pool_height = w->y.size;
    step->fusion.pool_width = w->x.size;
    absorb_next(step, next);
}

/* The step of that name that makes a step's first input, for it alone. */
static struct step *sole_source(struct network *n, const struct step *step, const char *name)
{
    const struct flow *flow = &n->flows[step->inputs[0]];
    if (flow->reader_count != 1 || flow->producer == NO_STEP)
        return NULL;
    struct step *source = &n->steps[flow->producer];
    return source->op && op_is(source->op, name) ? source : NULL;
}

static void absorb_source(struct step *step, struct step *source)
{
    step->inputs[0] = source->inputs[0];
    source->op = NULL;
}

static void fuse_input(struct network *n, struct step *step)
{
    struct affine *before = &step->fusion.before;
    struct step *source = sole_source(n, step, "Relu");
    if (source) {
        before->low = 0;
        absorb_source(step, source);
    }
    source = sole_source(n, step, "BatchNormalization");
    const struct batchnorm *norm = source ? source->state : NULL;
    if (norm && norm->channels == step->fusion.input_channels) {
        before->scale = norm->affine.scale;
        before->shift = norm->affine.shift;
        absorb_source(step, source);
    }
}

int fuse_steps(struct network *n, struct error *e)
{
    /* Output stages first: folded into the weights, they cost nothing at all. */
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++) {
        if (step->fusion.channels && n->passes & PASS_FUSE_OUTPUT && fuse_output(n, step, e) < 0)
            return steps_fail(n, step, e);
        if (step->fusion.can_pool && n->passes & PASS_FUSE_POOL)
            fuse_pool(n, step);
    }
    steps_trace(n);
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++)
        if (step->fusion.input_channels && n->passes & PASS_FUSE_INPUT)
            fuse_input(n, step);
    steps_trace(n);
    return 0;
}
