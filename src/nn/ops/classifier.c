#include "nn/ops/classifier.h"

#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/product.h"
#include "nn/ops/softmax.h"

enum { A, B };
enum { MIN_CLASSES = 1024, MIN_DEPTH = 32 };
/* Frames that share the streaming of the weights, and whose logits stay in cache meanwhile. */
enum { BLOCK_FRAMES = 16 };
/* A class is exact if it has more than a ten-thousandth of the best one's probability. The rough
 * logits are given a standard deviation of their rounding to show that. */
#define EXACT_NATS 9.21F
/* And it is unlikely with less than a ten-millionth. */
#define LIKELY_NATS 16.12F

struct classifier {
    const struct byte_kernels *kernels;
    struct byte_matrix rough;
    size_t depth;
    float *weights; /* a row for each class */
    const float *bias;
    float largest_norm, largest_unit; /* over the classes */
};

/* What all classes have in common changes no probability. Without it, the rare classes, which are
 * much alike, round finely, and do not all err the same way. `common` comes as the rows' sum. */
static void round_weights(struct classifier *c, const struct kernels *k, float *common)
{
    size_t classes = c->rough.columns;
    k->arithmetic(ARITHMETIC_DIV, common, common, 1, &(float){(float)classes}, 0, c->depth);
    for (size_t n = 0; n < classes; n++) {
        float *row = c->weights + n * c->depth;
        k->arithmetic(ARITHMETIC_SUB, row, row, 1, common, 1, c->depth);
        byte_matrix_set_column(&c->rough, n, row);
        c->largest_norm = fmaxf(c->largest_norm, sqrtf(k->dot(row, row, c->depth)));
        c->largest_unit = fmaxf(c->largest_unit, c->rough.units[n]);
    }
}

static int classifier_pack(struct step *step, const struct loader *loader, struct error *e)
{
    const struct product *p = step->state;
    const float *given = step_constant(step, loader, B)->data, *scales = step->fusion.after.scale;
    size_t classes = p->weights.columns, depth = p->weights.depth;
    if (product_pack_bias(step, loader, e) < 0)
        return -1;
    struct classifier *c = step_new_state(step, loader, sizeof *c, e);
    if (!c)
        return -1;
    *c = (struct classifier){loader->bytes, byte_matrix_layout(depth, classes, loader->bytes),
                             depth, .bias = p->bias};
    c->weights = pool_alloc(loader->pool, classes * depth, sizeof *c->weights);
    float *mean = pool_alloc(loader->pool, depth, sizeof *mean);
    if (!c->weights || !mean || byte_matrix_alloc(&c->rough, loader->pool) < 0)
        return fail_no_memory(e);
    for (size_t n = 0; n < classes; n++) {
        float *row = c->weights + n * depth, scale = p->alpha * (scales ? scales[n] : 1);
        for (size_t k = 0; k < depth; k++)
            row[k] = given[p->transpose_b ? n * depth + k : k * classes + n] * scale;
        loader->kernels->arithmetic(ARITHMETIC_ADD, mean, mean, 1, row, 1, depth);
    }
    round_weights(c, loader->kernels, mean);
    step->inputs[B] = NO_VALUE;
    return 0;
}

static int classifier_infer(struct task *t, struct error *e)
{
    const struct classifier *c = t->step->state;
    struct shape *out = &t->out->shape;
    int rank = t->step->fusion.rank;
    if (expect_rank(t->in, MAX(rank, 1), rank ? rank : MAX_RANK, e) < 0)
        return -1;
    if ((size_t)out->dim[out->rank - 1] != c->depth)
        return fail(e, ERR_BAD_TENSOR, "A has %zu columns, but B has %zu rows",
                    (size_t)out->dim[out->rank - 1], c->depth);
    out->dim[out->rank - 1] = (int64_t)c->rough.columns;
    /* A frame's shortlist, with its logits; then a block's input in bytes. */
    t->scratch_floats =
        2 * c->rough.columns + divide_up(BLOCK_FRAMES * c->depth + BYTE_SLACK, sizeof(float));
    t->flops = 2.0 * (double)shape_elements(&t->in->shape) * (double)c->rough.columns;
    return 0;
}

/* Some of a frame's classes, and their logits. */
struct shortlist {
    uint32_t *classes;
    float *logits;
    size_t count;
};

/* Makes those logits exact that are within `margin` of the largest. */
static void refine(const struct task *t, const struct shortlist *list, const float *x, float margin)
{
    enum { LINE_FLOATS = 16, BATCH = 8 };
    const struct classifier *c = t->step->state;
    const float least = list->logits[t->kernels->argmax(list->logits, list->count)] - margin;
    /* The rows lie anywhere in the last cache level, so a few are asked for before any is used. */
    for (size_t i = 0; i < list->count;) {
        size_t waiting[BATCH], count = 0;
        for (; i < list->count && count < BATCH; i++) {
            if (list->logits[i] < least)
                continue;
            waiting[count++] = i;
            for (size_t k = 0; k < c->depth; k += LINE_FLOATS)
                __builtin_prefetch(c->weights + list->classes[i] * c->depth + k);
        }
        for (size_t w = 0; w < count; w++) {
            const size_t n = list->classes[waiting[w]];
            list->logits[waiting[w]] =
                t->kernels->dot(x, c->weights + n * c->depth, c->depth) + c->bias[n];
        }
    }
}

/* Its rough logits become probabilities. */
static void classify_frame(const struct task *t, float *frame, const float *x, float input_unit)
{
    const struct classifier *c = t->step->state;
    const size_t classes = c->rough.columns;
    /* Rounding to a unit errs by 0.29 of it, in the mean square. */
    const float deviation =
        0.29F * hypotf(input_unit * c->largest_norm,
                       c->largest_unit * sqrtf(t->kernels->dot(x, x, c->depth)));
    struct shortlist list = {(uint32_t *)t->scratch, t->scratch + classes, 0};
    list.count = t->kernels->shortlist(list.classes, frame, classes,
                                       (t->likely_only ? LIKELY_NATS : EXACT_NATS) + deviation);
    for (size_t i = 0; i < list.count; i++)
        list.logits[i] = frame[list.classes[i]];
    refine(t, &list, x, EXACT_NATS + deviation);
    if (t->likely_only) {
        t->kernels->softmax(list.logits, list.logits, list.count);
        memset(frame, 0, classes * sizeof *frame);
    }
    for (size_t i = 0; i < list.count; i++)
        frame[list.classes[i]] = list.logits[i];
    if (!t->likely_only)
        t->kernels->softmax(frame, frame, classes);
}

static void classify_block(const struct task *t, float *out, float *x, size_t frames)
{
    const struct classifier *c = t->step->state;
    const size_t classes = c->rough.columns;
    const struct byte_scale scale =
        byte_multiply_rows(c->kernels, t->kernels, out, x, frames, &c->rough, c->bias,
                           (uint8_t *)(t->scratch + 2 * classes));
    for (size_t i = 0; i < frames; i++)
        classify_frame(t, out + i * classes, x + i * c->depth, scale.unit);
}

static void classifier_run(const struct task *t)
{
    const struct classifier *c = t->step->state;
    size_t frames = shape_elements(&t->in->shape) / c->depth;
    for (size_t frame = 0; frame < frames; frame += BLOCK_FRAMES)
        classify_block(t, (float *)t->out->data + frame * c->rough.columns,
                       (float *)t->in->data + frame * c->depth, MIN(BLOCK_FRAMES, frames - frame));
}

bool classifier_adopt(struct step *step, const struct step *softmax, int rank)
{
    static const struct op classifier = {
        .name = "Classifier",
        .min_inputs = 2,
        .max_inputs = 3,
        .reads = LAYOUT_DENSE,
        .writes = LAYOUT_DENSE,
        .pack = classifier_pack,
        .infer = classifier_infer,
        .run = classifier_run,
    };
    if (!op_is(step->op, "Gemm") && !op_is(step->op, "MatMul"))
        return false;
    const struct product *p = step->state;
    int64_t axis = softmax_axis(softmax);
    rank = op_is(step->op, "Gemm") ? 2 : axis == -1 ? 0 : rank; /* 0 for any */
    if ((axis != -1 && (rank < 1 || axis != rank - 1)) || p->transpose_a ||
        step->fusion.activation.curve || step->fusion.after.low > -INFINITY ||
        p->weights.columns < MIN_CLASSES || p->weights.depth < MIN_DEPTH ||
        p->weights.depth > BYTE_MAX_DEPTH || p->weights.depth % BYTE_GROUP)
        return false;
    step->op = &classifier;
    step->fusion.rank = rank;
    step->fusion.can_add = false;
    return true;
}
