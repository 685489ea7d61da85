#include "model/subset.h"

#include <math.h>
#include <string.h>

#include "model/lookalike.h"

/* What a frame has beside its blank is not worth adding up below this. */
#define NEGLIGIBLE 1e-4F

/* False if no class has the label's text. */
static bool mark(const struct labels *all, const struct labels *wanted, int label, bool *is_kept)
{
    const uint32_t code = wanted->code[label];
    int count = 0;
    if (code) {
        const int *classes = labels_between(all, code, code, &count);
        for (int i = 0; i < count; i++)
            is_kept[classes[i]] = true;
    }
    for (int i = 1; !code && i < all->classes; i++)
        if (!all->code[i] && strcmp(all->text[i], wanted->text[label]) == 0) {
            is_kept[i] = true;
            count++;
        }
    return count > 0;
}

/* Each class that is left out gives to the closest of its look-alikes that is kept. */
static void plan_gifts(struct subset *subset, const struct labels *all, const bool *is_kept)
{
    for (int i = 0; i < all->lookalike_count; i++) {
        const struct label_pair pair = all->lookalikes[i];
        if (is_kept[pair.label] || !is_kept[pair.twin])
            continue;
        const uint32_t code = all->code[pair.label];
        struct class_move *last =
            subset->gift_count ? &subset->gifts[subset->gift_count - 1] : NULL;
        if (!last || last->from != pair.label)
            subset->gifts[subset->gift_count++] = (struct class_move){pair.label, pair.twin};
        else if (lookalike_closeness(code, all->code[pair.twin]) >
                 lookalike_closeness(code, all->code[last->to]))
            last->to = pair.twin;
    }
}

/* `order` becomes the network's class for each of the model's. */
static void plan_moves(struct subset *subset, const bool *is_kept, int *order)
{
    for (int to = 0, from = subset->kept; to < subset->kept; to++) {
        order[to] = to;
        if (is_kept[to])
            continue;
        while (!is_kept[from])
            from++;
        order[to] = from;
        subset->moves[subset->move_count++] = (struct class_move){from++, to};
    }
}

static void plan_fates(struct subset *subset, const bool *is_kept, const int *order)
{
    for (int i = 0; i < subset->kept + subset->left_out; i++)
        subset->fates[i] = (struct class_fate){-1, is_kept[i]};
    for (int i = 0; i < subset->kept; i++)
        subset->fates[order[i]].place = i;
    for (int i = 0; i < subset->gift_count; i++)
        subset->fates[subset->gifts[i].from].place = subset->fates[subset->gifts[i].to].place;
}

static int plan(struct subset *subset, const struct labels *all, const struct labels *wanted,
                struct labels *out, struct pool *scratch, struct error *e)
{
    bool *is_kept = pool_alloc(scratch, all->classes, sizeof *is_kept);
    int *order = pool_alloc(scratch, all->classes, sizeof *order);
    if (!is_kept || !order)
        return fail_no_memory(e);
    is_kept[BLANK] = true;
    for (int label = 1; label < wanted->classes; label++)
        if (!mark(all, wanted, label, is_kept))
            return fail(e, ERR_BAD_MODEL, "line %d: '%s' is none of the network's classes", label,
                        wanted->text[label]);
    for (int i = 0; i < all->classes; i++)
        subset->kept += is_kept[i];
    subset->left_out = all->classes - subset->kept;
    subset->moves =
        pool_alloc(&out->pool, MIN(subset->kept, subset->left_out) + 1, sizeof(struct class_move));
    subset->gifts = pool_alloc(&out->pool, all->lookalike_count + 1, sizeof(struct class_move));
    subset->fates = pool_alloc(&out->pool, all->classes, sizeof *subset->fates);
    if (!subset->moves || !subset->gifts || !subset->fates)
        return fail_no_memory(e);
    plan_gifts(subset, all, is_kept);
    plan_moves(subset, is_kept, order);
    plan_fates(subset, is_kept, order);
    return labels_pick(out, all, order, subset->kept, e);
}

int subset_make(struct subset *subset, const struct labels *all, const struct labels *wanted,
                struct labels *out, struct error *e)
{
    struct pool scratch = {0};
    *subset = (struct subset){0};
    *out = (struct labels){0};
    int status = plan(subset, all, wanted, out, &scratch, e);
    pool_free(&scratch);
    return status;
}

/* In several sums at once, which the compiler turns into vectors. */
static float sum_of(const float *values, int count)
{
    enum { WAYS = 16 };
    float sums[WAYS] = {0}, sum = 0;
    int i = 0;
    for (; i + WAYS <= count; i += WAYS) {
#pragma GCC unroll 16
        for (int way = 0; way < WAYS; way++)
            sums[way] += values[i + way];
    }
    for (; i < count; i++)
        sum += values[i];
    for (int way = 0; way < WAYS; way++)
        sum += sums[way];
    return sum;
}

enum { BLOCK = 32 };

static bool is_all_zero(const float block[BLOCK])
{
    typedef uint64_t pair __attribute__((vector_size(16)));
    pair any = {0}, bits;
#pragma GCC unroll 8
    for (size_t i = 0; i < BLOCK; i += sizeof bits / sizeof *block) {
        memcpy(&bits, block + i, sizeof bits);
        any |= bits;
    }
    return !(any[0] | any[1]);
}

/* Returns -1 if there may be more than `most`. */
static int list_nonzero(const float *values, int count, int *found, int most)
{
    int listed = 0;
    for (int start = 0; start < count; start += BLOCK) {
        if (start + BLOCK <= count && is_all_zero(values + start))
            continue;
        if (listed + BLOCK > most)
            return -1;
        for (int i = start; i < MIN(start + BLOCK, count); i++) {
            found[listed] = i;
            listed += values[i] != 0;
        }
    }
    return listed;
}

/* For a frame that is nearly all zeros; false for any other. `known` is the sum of the characters.
 */
static bool move_few(const struct subset *subset, float *frame, float *known)
{
    enum { MOST = 512 };
    int classes[MOST] = {0};
    float chances[MOST];
    const int count = list_nonzero(frame, subset->kept + subset->left_out, classes, MOST);
    for (int i = 0; i < count; i++) {
        chances[i] = frame[classes[i]];
        frame[classes[i]] = 0;
    }
    for (int i = 0; i < count; i++) {
        const struct class_fate fate = subset->fates[classes[i]];
        const float chance = fate.is_kept ? chances[i] : LOOKALIKE_WEIGHT * chances[i];
        if (fate.place >= BLANK)
            frame[fate.place] += chance;
        if (fate.place > BLANK)
            *known += chance;
    }
    return count >= 0;
}

static void move_all(const struct subset *subset, float *frame)
{
    for (int i = 0; i < subset->gift_count; i++)
        frame[subset->gifts[i].to] += LOOKALIKE_WEIGHT * frame[subset->gifts[i].from];
    for (int i = 0; i < subset->move_count; i++)
        frame[subset->moves[i].to] = frame[subset->moves[i].from];
}

void subset_apply(const struct subset *subset, float *frame)
{
    float known = 0;
    const bool is_sparse = move_few(subset, frame, &known);
    if (!is_sparse)
        move_all(subset, frame);
    const float rest = 1 - frame[BLANK];
    if (!is_sparse && rest >= NEGLIGIBLE)
        known = sum_of(frame + 1, subset->kept - 1);
    frame[subset->kept] = rest < NEGLIGIBLE ? 0 : fmaxf(0, rest - known);
}
