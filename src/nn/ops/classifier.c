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
/* Frames that share the streaming of the weights. */
enum { BLOCK_FRAMES = 32 };
/* A class is exact if it has more than a ten-thousandth of the best one's probability. The rough
 * logits are given a standard deviation of their rounding to show that. */
#define EXACT_NATS 9.21F
/* And it is not listed with less than a millionth. */
#define LIKELY_NATS 13.82F
/* Nothing can pass its bound, so no class is missed that has a tenth of the best one's probability.
 * One that is not the frame's own seldom gets to a share of it, which must lie EXACT_NATS below. */
#define RIVAL_NATS 2.31F
#define USUAL_SHARE 0.5F

struct classifier {
    const struct byte_kernels *kernels;
    struct class_table table;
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
    step->state = c;
    step->inputs[B] = NO_VALUE;
    return 0;
}

/* The scratch has a frame's list, with its logits; a block's logits; and room for its input. */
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
        (2 + BLOCK_FRAMES) * table->count + BLOCK_FRAMES * table->depth + BYTE_SLACK;
    t->flops = 2.0 * (double)shape_elements(&t->in->shape) * (double)table->count;
    return 0;
}

struct frame_logits {
    const float *x;
    float *logits; /* by place, and rough at first */
    size_t count;  /* of the places that have one */
    float best, deviation;
};

static bool may_stop(const struct frame_logits *frame, struct chunk_bound bound, float spread)
{
    const float most = bound.size * sqrtf(spread);
    const float room = frame->best - frame->deviation - bound.bias;
    return most + RIVAL_NATS < room && USUAL_SHARE * most + EXACT_NATS < room;
}

/* Gives each frame the rough logits that it needs, and at least `least_count`. */
static void multiply_roughly(const struct task *t, float *x, struct frame_logits *frames,
                             size_t count, size_t least_count)
{
    const struct classifier *c = t->step->state;
    const struct class_table *table = &c->table;
    float *logits = t->scratch + 2 * table->count, *room = logits + BLOCK_FRAMES * table->count;
    float spreads[BLOCK_FRAMES] = {0};
    bool stopped[BLOCK_FRAMES] = {0};
    if (least_count < table->count)
        class_table_spreads(table, t->kernels, x, count, room, spreads);
    struct byte_product product = byte_product_of_rows(c->kernels, t->kernels, logits, x, count,
                                                       &table->rough, table->bias, (uint8_t *)room);
    for (size_t i = 0; i < count; i++, x += table->depth) {
        /* Rounding to a unit errs by 0.29 of it, in the mean square. */
        const float deviation =
            0.29F * hypotf(product.scale.unit * table->largest_norm,
                           table->largest_unit * sqrtf(t->kernels->dot(x, x, table->depth)));
        frames[i] = (struct frame_logits){x, logits + i * table->count, 0, -INFINITY, deviation};
    }
    product.skipped = stopped;
    for (size_t first = 0, end, going = count; going > 0; first = end) {
        end = MIN(round_up(MAX(first + 1, least_count), CLASS_CHUNK), table->count);
        const struct byte_matrix chunk = byte_matrix_part(&table->rough, first, end);
        product.b = &chunk;
        product.bias = table->bias + first;
        product.out = logits + first;
        c->kernels->multiply(&product);
        for (size_t i = 0; i < count; i++) {
            struct frame_logits *frame = &frames[i];
            if (stopped[i])
                continue;
            frame->count = end;
            frame->best =
                fmaxf(frame->best, t->kernels->largest(frame->logits + first, end - first));
            stopped[i] = end == table->count ||
                         may_stop(frame, table->bounds[end / CLASS_CHUNK], spreads[i]);
            going -= stopped[i];
        }
    }
}

/* Makes those exact that reach `least`. Their rows lie anywhere in the last cache level, so all are
 * asked for before any is used. */
static void refine(const struct task *t, const struct frame_logits *frame, const uint32_t *places,
                   size_t count, float least)
{
    const struct classifier *c = t->step->state;
    const size_t depth = c->table.depth;
    for (const uint32_t *place = places; place < places + count; place++)
        for (size_t k = 0; frame->logits[*place] >= least && k < depth; k += CACHE_LINE / 2)
            __builtin_prefetch(c->table.exact + *place * depth + k);
    for (const uint32_t *place = places; place < places + count; place++)
        if (frame->logits[*place] >= least)
            frame->logits[*place] =
                c->kernels->dot_shorts(frame->x, c->table.exact + *place * depth, depth) *
                    c->table.exact_units[*place] +
                c->table.bias[*place];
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
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const float top = frame->best - frame->deviation;
    uint32_t *list = (uint32_t *)t->scratch, picked[1 + LIKELY_MOST_WANTED];
    float *values = t->scratch + table->count;
    const size_t picked_count = pick_wanted(table, t->likely, frame->logits, picked);
    refine(t, frame, picked, picked_count, -INFINITY);
    size_t count = t->kernels->shortlist(list, frame->logits, frame->count, top - LIKELY_NATS);
    for (size_t i = 0; i < picked_count; i++)
        if (frame->logits[picked[i]] < top - LIKELY_NATS)
            list[count++] = picked[i];
    refine(t, frame, list, count, top - EXACT_NATS);
    for (size_t i = 0; i < count; i++) {
        values[i] = frame->logits[list[i]];
        list[i] = table->classes[list[i]];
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
    size_t count = 0;
    for (size_t i = 0; i < likely->wanted_count; i++)
        if (likely->wanted[i] < table->count)
            count = MAX(count, table->places[likely->wanted[i]] + 1);
    return count;
}

static void classifier_run(const struct task *t)
{
    const struct class_table *table = &((const struct classifier *)t->step->state)->table;
    const size_t frames = shape_elements(&t->in->shape) / table->depth;
    const size_t least_count = count_needed(table, t->likely);
    for (size_t first = 0; first < frames; first += BLOCK_FRAMES) {
        struct frame_logits block[BLOCK_FRAMES];
        const size_t count = MIN(BLOCK_FRAMES, frames - first);
        multiply_roughly(t, (float *)t->in->data + first * table->depth, block, count, least_count);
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
