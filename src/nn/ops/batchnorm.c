#include "nn/ops/batchnorm.h"

#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

static int batchnorm_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    if (step->node->output_count > 1 || attribute_int(step, "training_mode", 0))
        return fail(e, ERR_UNSUPPORTED_MODEL, "training mode is not supported");
    if (!attribute_int(step, "spatial", 1))
        return fail(e, ERR_UNSUPPORTED_MODEL, "spatial=0 is not supported");
    size_t channels = shape_elements(&step_constant(step, loader, 1)->shape);
    enum { GAMMA, BETA, MEAN, VARIANCE, COUNT };
    const float *given[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        if (step_weight(step, loader, i + 1, (struct shape){1, {channels}}, &given[i], e) < 0)
            return -1;

    struct batchnorm *norm = step_new_state(step, loader, sizeof *norm, e);
    float *scale = pool_alloc(loader->pool, channels, sizeof *scale);
    float *shift = pool_alloc(loader->pool, channels, sizeof *shift);
    if (!norm || !scale || !shift)
        return fail_no_memory(e);
    double epsilon = attribute_float(step, "epsilon", 1e-5F);
    for (size_t c = 0; c < channels; c++) {
        double factor = given[GAMMA][c] / sqrt(given[VARIANCE][c] + epsilon);
        scale[c] = (float)factor;
        shift[c] = (float)(given[BETA][c] - given[MEAN][c] * factor);
    }
    *norm = (struct batchnorm){channels, {scale, shift, -INFINITY}};
    return 0;
}

static int batchnorm_infer(struct task *t, struct error *e)
{
    const struct batchnorm *norm = t->step->state;
    if (expect_rank(t->in, 2, MAX_RANK, e) < 0)
        return -1;
    if ((size_t)t->in->shape.dim[1] != norm->channels)
        return fail(e, ERR_BAD_TENSOR, "input is %s, need %zu channels",
                    shape_text(&t->in->shape).text, norm->channels);
    t->reach = t->reach_down = SAME_PLACE;
    return 0;
}

static void normalize_pixels(void *const data[], const struct loop *loop, const void *context)
{
    const struct task *t = context;
    const struct batchnorm *norm = t->step->state;
    t->kernels->affine((struct pixels){data[0], loop->step[0]},
                       (struct pixels){data[1], loop->step[1]}, loop->count, norm->channels,
                       &norm->affine);
}

static void batchnorm_run(const struct task *t)
{
    struct view pixels[] = {*t->out, *t->in};
    pixels[0].shape.dim[1] = 1;
    walk(pixels, 2, normalize_pixels, t);
}

const struct op batchnorm_ops[] = {
    {
        .name = "BatchNormalization",
        .notes = "Inference only.",
        .attributes = "epsilon:f momentum:f spatial:i is_test:i training_mode:i",
        .min_inputs = 5,
        .max_inputs = 5,
        .weights = INPUT(1) | INPUT(2) | INPUT(3) | INPUT(4),
        .reads = LAYOUT_PIXELS,
        .writes = LAYOUT_PIXELS,
        .prepare = batchnorm_prepare,
        .infer = batchnorm_infer,
        .run = batchnorm_run,
    },
    {0},
};
