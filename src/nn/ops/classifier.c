#include "nn/ops/classifier.h"

#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/class_table.h"
#include "nn/ops/likely.h"
#include "nn/ops/product.h"
#include "nn/ops/softmax.h"

enum { A, B };
enum { MIN_CLASSES = 1024, MIN_DEPTH = 32 };
/* The most frames that share the streaming of the weights. */
enum { BLOCK_FRAMES = 64 };
/* A class is exact if it has more than a ten-thousandth of the best one's probability; in a network
 * that is in 8 bits anyway, a thousandth. The rough logits are given a standard deviation of their
 * rounding to show that. */
#define EXACT_NATS 9.21F
#define EXACT_NATS_IN_8_BITS 6.91F
/* And it is not listed with less than a hundred-thousandth. */
#define LIKELY_NATS 11.52F

struct classifier {
    const struct byte_kernels *kernels;
    struct class_table table;
    float exact_nats;
};

static int classifier_pack(struct step *step, const struct loader *loader, struct error *e)
{
    if (product_pack_bias(step, loader, e) < 0)
        return -1;
    struct classifier *c = pool_alloc(loader->pool, 1, sizeof *c);
    if (!c || class_table_make(&c->table, step, loader) < 0)
        return fail_no_memory(e);
    c->kernels = loader->bytes;
    c->exact_nats = loader->eight_bit ? EXACT_NATS_IN_8_BITS : EXACT_NATS;
    step->state = c;
    step->inputs[B] = NO_VALUE;
    return 0;
}

/* So few that their logits stay in the second cache level, if each frame needs them all. */
static size_t frames_in_block(const struct task *t)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const size_t frames = MAX(shape_elements(&t->in->shape) / table->depth, 1);
    const size_t most = t->likely && table->section_count > 1 ? BLOCK_FRAMES : BLOCK_FRAMES / 4;
    return divide_up(frames, divide_up(frames, most));
}

/* The scratch has a frame's list, with its logits; a block's logits; and the block's input. */
static int classifier_infer(struct task *t, struct error *e)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    struct shape *out = &t->out->shape;
    int rank = t->step->fusion.rank;
    if (expect_rank(t->in, MAX(rank, 1), rank ? rank : MAX_RANK, e) < 0)
        return -1;
    if ((size_t)out->dim[out->rank - 1] != table->depth)
        return fail(e, ERR_BAD_TENSOR, "A has %zu columns, but B has %zu rows",
                    (size_t)out->dim[out->rank - 1], table->depth);
    out->dim[out->rank - 1] = t->likely ? 1 : (int64_t)table->count;
    t->scratch_floats =
        2 * table->count + BYTE_SLACK + frames_in_block(t) * (table->count + table->depth);
    t->flops = 2.0 * (double)shape_elements(&t->in->shape) * (double)table->count;
    return 0;
}

struct frame_logits {
    const float *x;
    float *logits; /* rough at first, and only those of its sections */
    bool has_section[MOST_SECTIONS];
    float best, deviation;
};

static bool is_wanted(const struct class_section *section, const struct likely_classes *likely)
{
    for (size_t i = 0; i < likely->wanted_count; i++)
        if (likely->wanted[i] >= section->first && likely->wanted[i] < section->end)
            return true;
    return false;
}

/* For those frames of the product that need the section. */
static void multiply_section(const struct task *t, struct byte_product product, size_t index,
                             struct frame_logits *frames)
{
    const struct classifier *c = t->step->state;
    const struct class_section *section = &c->table.sections[index];
    const size_t depth = c->table.depth, count = section->end - section->first;
    const float *proxy =
        section->proxy && t->likely && !is_wanted(section, t->likely) ? section->proxy : NULL;
    bool skipped[BLOCK_FRAMES], is_needed = false;
    for (size_t i = 0; i < product.height; i++) {
        skipped[i] = !count || (proxy && t->kernels->dot(frames[i].x, proxy, depth) + proxy[depth] <
                                             frames[i].best);
        is_needed |= frames[i].has_section[index] = !skipped[i];
    }
    const struct byte_matrix rows = byte_matrix_part(&c->table.rough, section->first, section->end);
    product.b = &rows;
    product.bias = c->table.bias + section->first;
    product.out = frames->logits + section->first;
    product.skipped = skipped;
    if (is_needed)
        c->kernels->multiply(&product);
    for (struct frame_logits *f = frames; f < frames + product.height; f++)
        if (f->has_section[index])
            f->best = fmaxf(f->best, t->kernels->largest(f->logits + section->first, count));
}

static void multiply_roughly(const struct task *t, float *x, struct frame_logits *frames,
                             size_t count)
{
    const struct classifier *c = t->step->state;
    const struct class_table *table = &c->table;
    float *logits = t->scratch + 2 * table->count;
    const struct byte_product product =
        byte_product_of_rows(c->kernels, t->kernels, logits, x, count, &table->rough, table->bias,
                             (uint8_t *)(logits + frames_in_block(t) * table->count));
    for (size_t i = 0; i < count; i++, x += table->depth, logits += table->count) {
        /* Rounding to a unit errs by 0.29 of it, in the mean square. */
        const float deviation =
            0.29F * hypotf(product.scale.unit * table->largest_norm,
                           table->largest_unit * sqrtf(t->kernels->dot(x, x, table->depth)));
        frames[i] = (struct frame_logits){x, logits, .best = -INFINITY, .deviation = deviation};
    }
    /* Those without a proxy come first, and set the best that a proxy must reach. */
    for (int has_proxy = 0; has_proxy <= 1; has_proxy++)
        for (size_t i = 0; i < table->section_count; i++)
            if ((table->sections[i].proxy != NULL) == has_proxy)
                multiply_section(t, product, i, frames);
}

/* The classes whose logits reach `least`. Returns their count. */
static size_t list_above(const struct task *t, const struct frame_logits *frame, float least,
                         uint32_t *list)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    size_t count = 0;
    for (size_t i = 0; i < table->section_count; i++) {
        const size_t first = table->sections[i].first, size = table->sections[i].end - first;
        if (!frame->has_section[i])
            continue;
        size_t found = t->kernels->shortlist(list + count, frame->logits + first, size, least);
        for (; found > 0; found--)
            list[count++] += (uint32_t)first;
    }
    return count;
}

/* Makes those exact that reach `least`. Their rows lie anywhere in the last cache level, so a few
 * are asked for before any is used. */
static void refine(const struct task *t, const struct frame_logits *frame, const uint32_t *classes,
                   size_t count, float least)
{
    enum { BATCH = 8 };
    const struct classifier *c = t->step->state;
    const size_t depth = c->table.depth;
    for (size_t i = 0; i < count;) {
        uint32_t waiting[BATCH];
        size_t waiting_count = 0;
        for (; i < count && waiting_count < BATCH; i++) {
            if (frame->logits[classes[i]] < least)
                continue;
            waiting[waiting_count++] = classes[i];
            for (size_t k = 0; k < depth; k += CACHE_LINE / sizeof(int16_t))
                __builtin_prefetch(c->table.exact + classes[i] * depth + k);
        }
        for (size_t w = 0; w < waiting_count; w++) {
            const size_t class = waiting[w];
            const float sum =
                c->kernels->dot_shorts(frame->x, c->table.exact + class * depth, depth);
            frame->logits[class] = sum * c->table.exact_units[class] + c->table.bias[class];
        }
    }
}

/* Those that must be listed. Returns their count. */
static size_t pick_wanted(const struct class_table *table, const struct likely_classes *likely,
                          const float *logits, uint32_t picked[1 + LIKELY_MOST_WANTED])
{
    size_t count = 0;
    for (size_t i = 0; i < likely->wanted_count; i++) {
        const uint32_t class = likely->wanted[i];
        if (class >= table->count)
            continue;
        size_t at = count <= LIKELY_MOST_WANTED ? count++ : count;
        for (; at > 1 && logits[picked[at - 1]] < logits[class]; at--)
            if (at < count)
                picked[at] = picked[at - 1];
        if (at < count)
            picked[at] = class;
    }
    return count;
}

static void give_likely(const struct task *t, const struct frame_logits *frame)
{
    const struct classifier *c = t->step->state;
    const float top = frame->best - frame->deviation;
    uint32_t *list = (uint32_t *)t->scratch, picked[1 + LIKELY_MOST_WANTED];
    float *values = t->scratch + c->table.count;
    const size_t picked_count = pick_wanted(&c->table, t->likely, frame->logits, picked);
    refine(t, frame, picked, picked_count, -INFINITY);
    size_t count = list_above(t, frame, top - LIKELY_NATS, list);
    for (size_t i = 0; i < picked_count; i++)
        if (frame->logits[picked[i]] < top - LIKELY_NATS)
            list[count++] = picked[i];
    refine(t, frame, list, count, top - c->exact_nats);
    for (size_t i = 0; i < count; i++)
        values[i] = frame->logits[list[i]];
    t->kernels->softmax(values, values, count);
    t->likely->take(t->likely->context, list, values, count);
}

static void give_all(const struct task *t, const struct frame_logits *frame, float *out)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const float least = frame->best - frame->deviation - EXACT_NATS;
    uint32_t *list = (uint32_t *)t->scratch;
    refine(t, frame, list, list_above(t, frame, least, list), least);
    t->kernels->softmax(out, frame->logits, table->count);
}

static void classifier_run(const struct task *t)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const size_t frames = shape_elements(&t->in->shape) / table->depth, step = frames_in_block(t);
    for (size_t first = 0; first < frames; first += step) {
        struct frame_logits block[BLOCK_FRAMES];
        const size_t count = MIN(step, frames - first);
        multiply_roughly(t, (float *)t->in->data + first * table->depth, block, count);
        for (size_t i = 0; i < count; i++) {
            if (t->likely)
                give_likely(t, &block[i]);
            else
                give_all(t, &block[i], (float *)t->out->data + (first + i) * table->count);
        }
    }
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
