/* A convolution or a product absorbs the cheap steps around it, whose results then never reach
 * memory. */
#include "nn/exec/neighbours.h"
#include "nn/ops/batchnorm.h"
#include "nn/ops/classifier.h"
#include "nn/ops/unary.h"
#include "nn/ops/window.h"

static void absorb_next(struct step *step, struct step *next)
{
    step->outputs[0] = next->outputs[0];
    next->op = NULL;
}

/* Whether the constant has one number, or one for each channel. */
static bool fits_channels(const struct fusion *fusion, const struct tensor *operand)
{
    int missing_axes = fusion->rank - operand->shape.rank;
    size_t count = shape_elements(&operand->shape);
    return missing_axes >= 0 &&
           (count == 1 || (missing_axes <= fusion->axis && count == fusion->channels &&
                           (size_t)operand->shape.dim[fusion->axis - missing_axes] == count));
}

/* If `next` scales and shifts each channel, adds that to `scale` and `shift`. */
static bool compose(const struct network *n, const struct fusion *fusion, const struct step *next,
                    float *scale, float *shift)
{
    const struct batchnorm *norm = op_is(next->op, "BatchNormalization") ? next->state : NULL;
    const struct scaling scaling = scaling_of(n, next, fusion->channels);
    if (norm ? norm->channels != fusion->channels || fusion->axis != 1
             : !scaling.operand || !fits_channels(fusion, scaling.operand))
        return false;
    for (size_t c = 0; c < fusion->channels; c++) {
        float factor = norm ? norm->affine.scale[c] : scaling_factor(&scaling, c);
        scale[c] *= factor;
        shift[c] = shift[c] * factor + (norm ? norm->affine.shift[c] : scaling_addend(&scaling, c));
    }
    return true;
}

/* A scale of 1 and a shift of 0 for each channel. */
static int new_factors(struct network *n, size_t channels, float **scale, float **shift,
                       struct error *e)
{
    *scale = pool_alloc(&n->pool, channels, sizeof **scale);
    *shift = pool_alloc(&n->pool, channels, sizeof **shift);
    if (!*scale || !*shift)
        return fail_no_memory(e);
    for (size_t c = 0; c < channels; c++)
        (*scale)[c] = 1;
    return 0;
}

static int fuse_output(struct network *n, struct step *step, struct error *e)
{
    struct step *next = sole_reader(n, step->outputs[0]);
    if (!next || !(next->op->formula || op_is(next->op, "BatchNormalization")))
        return 0;
    struct affine *after = &step->fusion.after;
    float *scale, *shift;
    if (new_factors(n, step->fusion.channels, &scale, &shift, e) < 0)
        return -1;
    for (; next && compose(n, &step->fusion, next, scale, shift);
         next = sole_reader(n, step->outputs[0])) {
        after->scale = scale;
        after->shift = shift;
        absorb_next(step, next);
    }
    if (next && is_plain_relu(next)) {
        after->low = 0;
        absorb_next(step, next);
    } else if (next && activation_state(next) && n->passes & PASS_FUSE_ACTIVATION) {
        step->fusion.activation = activation_state(next)->activation;
        step->fusion.can_pool = false;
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

static void fuse_softmax(struct network *n, struct step *step)
{
    struct step *next = sole_reader(n, step->outputs[0]);
    if (next && op_is(next->op, "Softmax") && next->outputs[0] != NO_VALUE &&
        classifier_adopt(step, next, n->graph->values[next->outputs[0]].tensor.shape.rank))
        absorb_next(step, next);
}

static void absorb_source(struct step *step, struct step *source, int input)
{
    step->inputs[0] = input;
    source->op = NULL;
}

/* Arithmetic on single numbers, as in x * 2 - 1. */
static int fuse_input_scalings(struct network *n, struct step *step, struct error *e)
{
    float factor = 1, addend = 0, *scale, *shift;
    int given = step->inputs[0];
    for (struct step *source; (source = sole_source(n, step->inputs[0]));) {
        const struct scaling scaling = scalar_scaling_of(n, source);
        if (!scaling.operand)
            break;
        addend += factor * scaling_addend(&scaling, 0);
        factor *= scaling_factor(&scaling, 0);
        absorb_source(step, source, scaling.data);
    }
    if (step->inputs[0] == given)
        return 0;
    if (new_factors(n, step->fusion.input_channels, &scale, &shift, e) < 0)
        return -1;
    for (size_t c = 0; c < step->fusion.input_channels; c++) {
        scale[c] = factor;
        shift[c] = addend;
    }
    step->fusion.before.scale = scale;
    step->fusion.before.shift = shift;
    return 0;
}

static int fuse_input(struct network *n, struct step *step, struct error *e)
{
    struct affine *before = &step->fusion.before;
    struct step *source = sole_source(n, step->inputs[0]);
    if (source && is_plain_relu(source)) {
        before->low = 0;
        absorb_source(step, source, source->inputs[0]);
    }
    source = sole_source(n, step->inputs[0]);
    const struct batchnorm *norm =
        source && op_is(source->op, "BatchNormalization") ? source->state : NULL;
    if (!norm || norm->channels != step->fusion.input_channels)
        return fuse_input_scalings(n, step, e);
    before->scale = norm->affine.scale;
    before->shift = norm->affine.shift;
    absorb_source(step, source, source->inputs[0]);
    return 0;
}

int fuse_steps(struct network *n, struct error *e)
{
    /* Output stages first: folded into the weights, they cost nothing at all. */
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++) {
        if (step->fusion.channels && n->passes & PASS_FUSE_OUTPUT && fuse_output(n, step, e) < 0)
            return steps_fail(n, step, e);
        if (step->fusion.can_pool && n->passes & PASS_FUSE_POOL)
            fuse_pool(n, step);
        if (step->fusion.channels && n->bytes && n->passes & PASS_SHORTLIST)
            fuse_softmax(n, step);
    }
    steps_trace(n);
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++)
        if (step->fusion.input_channels && n->passes & PASS_FUSE_INPUT &&
            fuse_input(n, step, e) < 0)
            return steps_fail(n, step, e);
    steps_trace(n);
    return 0;
}
