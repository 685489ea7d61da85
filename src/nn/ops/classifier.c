#include "nn/ops/classifier.h"

#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/class_table.h"
#include "nn/ops/likely.h"
#include "nn/ops/product.h"
#include "nn/ops/softmax.h"

enum { A, B };
enum { MIN_CLASSES = 1024, MIN_DEPTH = 32 };
enum { CLASSES_TO_SORT = 16 }; /* for each number of a row; with fewer, bounds save little */
/* The most frames that share the streaming of the weights. */
enum { BLOCK_FRAMES = 64 };
/* A class is exact if it has more than a ten-thousandth of the best one's probability; in a network
 * that is in 8 bits anyway, a thousandth. The rough logits are given a standard deviation of their
 * rounding to show that. */
#define EXACT_NATS 9.21F
#define EXACT_NATS_IN_8_BITS 6.91F
/* And it is not listed with less than a hundred-thousandth. */
#define LIKELY_NATS 11.52F
/* Nothing can pass its bound, so no class is missed that has a tenth of the best one's probability.
 * One that is not the frame's own seldom gets to a share of it, which must lie EXACT_NATS below. */
#define RIVAL_NATS 2.31F
#define USUAL_SHARE 0.5F

struct classifier {
    const struct byte_kernels *kernels;
    struct class_table table;
    float exact_nats;
};

static int classifier_pack(struct step *step, const struct loader *loader, struct error *e)
{
    const struct product *p = step->state;
    if (product_pack_bias(step, loader, e) < 0)
        return -1;
    struct classifier *c = pool_alloc(loader->pool, 1, sizeof *c);
    const bool sorted =
        loader->eight_bit && p->weights.columns >= CLASSES_TO_SORT * p->weights.depth;
    if (!c || class_table_make(&c->table, step, loader, sorted) < 0)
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
    const size_t most = table->covariance.data ? BLOCK_FRAMES : BLOCK_FRAMES / 4;
    return divide_up(frames, divide_up(frames, most));
}

/* The scratch has a frame's list, with its logits; a block's logits and their places; those of a
 * chunk; and room for the block's input. */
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
    t->scratch_floats = 2 * table->count + BYTE_SLACK +
                        frames_in_block(t) * (2 * table->count + CLASS_CHUNK + table->depth);
    t->flops = 2.0 * (double)shape_elements(&t->in->shape) * (double)table->count;
    return 0;
}

struct frame_logits {
    const float *x;
    /* Rough at first. Those of the `dense` first places, and then those of some later `places`. */
    float *logits;
    uint32_t *places;
    size_t dense, count;
    float best, deviation;
};

static uint32_t place_of(const struct frame_logits *frame, uint32_t index)
{
    return index < frame->dense ? index : frame->places[index];
}

static bool may_stop(const struct frame_logits *frame, struct chunk_bound bound, float spread)
{
    const float most = bound.size * spread;
    const float room = frame->best - frame->deviation - bound.bias;
    return most + RIVAL_NATS < room && USUAL_SHARE * most + EXACT_NATS < room;
}

static void keep_likely(const struct kernels *k, struct frame_logits *frame, const float *logits,
                        size_t first, size_t count)
{
    const float largest = k->largest(logits, count);
    frame->best = fmaxf(frame->best, largest);
    const float least = frame->best - frame->deviation - LIKELY_NATS;
    if (largest < least)
        return;
    uint32_t *places = frame->places + frame->count;
    const size_t found = k->shortlist(places, logits, count, least);
    for (size_t i = 0; i < found; i++) {
        frame->logits[frame->count++] = logits[places[i]];
        places[i] += (uint32_t)first;
    }
}

/* Goes on from place `first`, a chunk at a time, with the frames that may not stop yet. */
static void multiply_rest(const struct task *t, struct byte_product product,
                          struct frame_logits *frames, const float *spreads, size_t first)
{
    const struct classifier *c = t->step->state;
    const struct class_table *table = &c->table;
    bool stopped[BLOCK_FRAMES] = {0};
    product.skipped = stopped;
    product.out_y_stride = CLASS_CHUNK;
    for (; first < table->count; first += CLASS_CHUNK) {
        bool all_stopped = true;
        for (size_t i = 0; i < product.height; i++) {
            stopped[i] =
                stopped[i] || may_stop(&frames[i], table->bounds[first / CLASS_CHUNK], spreads[i]);
            all_stopped &= stopped[i];
        }
        if (all_stopped)
            return;
        const struct byte_matrix chunk =
            byte_matrix_part(&table->rough, first, MIN(first + CLASS_CHUNK, table->count));
        product.b = &chunk;
        product.bias = table->bias + first;
        c->kernels->multiply(&product);
        for (size_t i = 0; i < product.height; i++)
            if (!stopped[i])
                keep_likely(t->kernels, &frames[i], (float *)product.out + i * CLASS_CHUNK, first,
                            chunk.columns);
    }
}

/* Gives each frame the rough logits of the `dense` first places, and the likely ones after. */
static void multiply_roughly(const struct task *t, float *x, struct frame_logits *frames,
                             size_t count, size_t dense)
{
    const struct classifier *c = t->step->state;
    const struct class_table *table = &c->table;
    const size_t block = frames_in_block(t), size = block * table->count;
    float *logits = t->scratch + 2 * table->count, *chunk = logits + 2 * size;
    float *room = chunk + block * CLASS_CHUNK, spreads[BLOCK_FRAMES] = {0};
    if (dense < table->count)
        class_table_spreads(table, t->kernels, x, count, room, spreads);
    const struct byte_matrix first = byte_matrix_part(&table->rough, 0, dense);
    struct byte_product product = byte_product_of_rows(c->kernels, t->kernels, logits, x, count,
                                                       &first, table->bias, (uint8_t *)room);
    product.out_y_stride = table->count;
    c->kernels->multiply(&product);
    for (size_t i = 0; i < count; i++, x += table->depth, logits += table->count) {
        /* Rounding to a unit errs by 0.29 of it, in the mean square. */
        const float deviation =
            0.29F * hypotf(product.scale.unit * table->largest_norm,
                           table->largest_unit * sqrtf(t->kernels->dot(x, x, table->depth)));
        frames[i] = (struct frame_logits){x,        logits, (uint32_t *)(logits + size),
                                          dense,    dense,  t->kernels->largest(logits, dense),
                                          deviation};
    }
    product.out = chunk;
    multiply_rest(t, product, frames, spreads, dense);
}

/* Makes those exact that reach `least`. Their rows lie anywhere in the last cache level, so a few
 * are asked for before any is used. */
static void refine(const struct task *t, const struct frame_logits *frame, const uint32_t *indices,
                   size_t count, float least)
{
    enum { BATCH = 8 };
    const struct classifier *c = t->step->state;
    const size_t depth = c->table.depth;
    for (size_t i = 0; i < count;) {
        uint32_t waiting[BATCH];
        size_t waiting_count = 0;
        for (; i < count && waiting_count < BATCH; i++) {
            if (frame->logits[indices[i]] < least)
                continue;
            waiting[waiting_count++] = indices[i];
            for (size_t k = 0; k < depth; k += CACHE_LINE / sizeof(int16_t))
                __builtin_prefetch(c->table.exact + place_of(frame, indices[i]) * depth + k);
        }
        for (size_t w = 0; w < waiting_count; w++) {
            const size_t place = place_of(frame, waiting[w]);
            const float sum =
                c->kernels->dot_shorts(frame->x, c->table.exact + place * depth, depth);
            frame->logits[waiting[w]] = sum * c->table.exact_units[place] + c->table.bias[place];
        }
    }
}

/* The places of those that must be listed. Returns their count. */
static size_t pick_wanted(const struct class_table *table, const struct likely_classes *likely,
                          const float *logits, uint32_t picked[1 + LIKELY_MOST_WANTED])
{
    size_t count = 0;
    for (size_t i = 0; i < likely->wanted_count; i++) {
        if (likely->wanted[i] >= table->count)
            continue;
        const uint32_t place = table->places[likely->wanted[i]];
        size_t at = count <= LIKELY_MOST_WANTED ? count++ : count;
        for (; at > 1 && logits[picked[at - 1]] < logits[place]; at--)
            if (at < count)
                picked[at] = picked[at - 1];
        if (at < count)
            picked[at] = place;
    }
    return count;
}

static void give_likely(const struct task *t, const struct frame_logits *frame)
{
    const struct classifier *c = t->step->state;
    const struct class_table *table = &c->table;
    const float top = frame->best - frame->deviation;
    uint32_t *list = (uint32_t *)t->scratch, picked[1 + LIKELY_MOST_WANTED];
    float *values = t->scratch + table->count;
    const size_t picked_count = pick_wanted(table, t->likely, frame->logits, picked);
    refine(t, frame, picked, picked_count, -INFINITY);
    size_t count = t->kernels->shortlist(list, frame->logits, frame->count, top - LIKELY_NATS);
    for (size_t i = 0; i < picked_count; i++)
        if (frame->logits[picked[i]] < top - LIKELY_NATS)
            list[count++] = picked[i];
    refine(t, frame, list, count, top - c->exact_nats);
    for (size_t i = 0; i < count; i++) {
        values[i] = frame->logits[list[i]];
        list[i] = table->classes[place_of(frame, list[i])];
    }
    t->kernels->softmax(values, values, count);
    t->likely->take(t->likely->context, list, values, count);
}

static void give_all(const struct task *t, const struct frame_logits *frame, float *out)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const float least = frame->best - frame->deviation - EXACT_NATS;
    uint32_t *list = (uint32_t *)t->scratch;
    refine(t, frame, list, t->kernels->shortlist(list, frame->logits, table->count, least), least);
    for (size_t place = 0; place < table->count; place++)
        out[table->classes[place]] = frame->logits[place];
    t->kernels->softmax(out, out, table->count);
}

/* Of the first places, which no frame can do without. */
static size_t count_needed(const struct class_table *table, const struct likely_classes *likely)
{
    if (!likely || !table->covariance.data)
        return table->count;
    size_t count = 1;
    for (size_t i = 0; i < likely->wanted_count; i++)
        if (likely->wanted[i] < table->count)
            count = MAX(count, table->places[likely->wanted[i]] + 1);
    return MIN(round_up(count, CLASS_CHUNK), table->count);
}

static void classifier_run(const struct task *t)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const size_t frames = shape_elements(&t->in->shape) / table->depth;
    const size_t dense = count_needed(table, t->likely), step = frames_in_block(t);
    for (size_t first = 0; first < frames; first += step) {
        struct frame_logits block[BLOCK_FRAMES];
        const size_t count = MIN(step, frames - first);
        multiply_roughly(t, (float *)t->in->data + first * table->depth, block, count, dense);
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
