#include "nn/exec/strips.h"

#include <string.h>

enum { COLUMN_AXIS = 3, MAX_CHAIN_INPUTS = 2 };
/* The pixels in a strip of the chain's first result; and how many times as wide as high that must
 * be, since on a squarer picture the columns kept between rounds outweigh the saving. */
enum { STRIP_PIXELS = 32 * 64, MIN_ASPECT = 6, MIN_STRIPS = 5 };
#define NOT_WRITTEN INT64_MAX

static struct block *block_of(const struct plan *plan, const struct view *view)
{
    return view->type && view->block != NO_BLOCK ? &plan->blocks[view->block] : NULL;
}

/* Whether the view's columns are those of its block, or it is not in the arena at all. */
static bool follows_columns(const struct plan *plan, const struct view *view)
{
    const struct block *block = block_of(plan, view);
    if (view->shape.rank != 4 || view->shape.dim[0] != 1)
        return false;
    return !block || block->input >= 0 ||
           (block->columns == view->shape.dim[COLUMN_AXIS] &&
            block->column_floats == view->stride[COLUMN_AXIS]);
}

static bool can_chain(const struct plan *plan, const struct task *task)
{
    if (task->reach.span == 0 || !follows_columns(plan, task->out))
        return false;
    for (size_t i = 0; i < task->input_count; i++)
        if (task->in[i].type && (i >= MAX_CHAIN_INPUTS || !follows_columns(plan, &task->in[i])))
            return false;
    return true;
}

static int64_t first_needed(const struct plan_task *t)
{
    return t->done_columns * t->task.reach.stride - t->task.reach.pad;
}

/* How far a task can get in a round. What comes from outside the chain is handed out evenly. */
static int64_t reachable_column(const struct plan *plan, const struct task *task, int64_t round,
                                int64_t rounds)
{
    const struct reach *reach = &task->reach;
    int64_t end = task->out->shape.dim[COLUMN_AXIS];
    for (const struct view *in = task->in; in < task->in + task->input_count; in++) {
        if (!in->type)
            continue;
        const struct block *block = block_of(plan, in);
        int64_t width = in->shape.dim[COLUMN_AXIS];
        int64_t ready = block && block->ready_columns != NOT_WRITTEN ? block->ready_columns
                                                                     : width * round / rounds;
        int64_t count = MAX(ready + reach->pad - reach->span + reach->stride, 0) / reach->stride;
        if (ready < width)
            end = MIN(end, count / reach->granule * reach->granule);
    }
    return end;
}

static void narrow_columns(const struct plan *plan, struct view *view, int64_t first, int64_t end)
{
    const struct block *block = block_of(plan, view);
    view_narrow(view, COLUMN_AXIS, first - (block ? block->first_column : 0), end - first);
}

static void run_columns(const struct plan *plan, struct plan_task *t, int64_t end)
{
    struct task strip = t->task;
    struct view in[MAX_CHAIN_INPUTS] = {0}, out = *strip.out;
    int64_t width = strip.in->shape.dim[COLUMN_AXIS];
    int64_t in_first = MIN(MAX(first_needed(t), 0), width);
    int64_t in_end = (end - 1) * strip.reach.stride - strip.reach.pad + strip.reach.span;
    strip.input_count = MIN(strip.input_count, MAX_CHAIN_INPUTS);
    for (size_t i = 0; i < strip.input_count; i++) {
        in[i] = strip.in[i];
        if (in[i].type)
            narrow_columns(plan, &in[i], in_first, MIN(MAX(in_end, in_first), width));
    }
    narrow_columns(plan, &out, t->done_columns, end);
    strip.reach.pad = in_first - first_needed(t);
    strip.in = in;
    strip.out = &out;
    plan_run_task(plan, t, &strip);
}

/* Drops the columns of a block that no task of the chain will touch again. */
static void slide(const struct plan *plan, const struct plan_task *chain, struct block *block,
                  char *arena)
{
    int64_t keep = block->end_column;
    for (const struct plan_task *t = chain; t < chain + chain->chain_length; t++) {
        if (block_of(plan, t->task.out) == block)
            keep = MIN(keep, t->done_columns);
        for (size_t i = 0; i < t->task.input_count; i++)
            if (block_of(plan, &t->task.in[i]) == block)
                keep = MIN(keep, MAX(first_needed(t), 0));
    }
    size_t column_bytes = block->column_floats * sizeof(float);
    if (arena && keep > block->first_column)
        memmove(arena + block->offset,
                arena + block->offset + (keep - block->first_column) * column_bytes,
                (block->end_column - keep) * column_bytes);
    block->first_column = keep;
}

static void run_round(struct plan *plan, struct plan_task *chain, int64_t round, char *arena)
{
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        block->ready_columns = NOT_WRITTEN;
    for (struct plan_task *t = chain; t < chain + chain->chain_length; t++) {
        struct block *block = block_of(plan, t->task.out);
        if (block->slides && block->ready_columns == NOT_WRITTEN)
            slide(plan, chain, block, arena);
        int64_t end = reachable_column(plan, &t->task, round, chain->strip_count);
        if (arena && end > t->done_columns)
            run_columns(plan, t, end);
        t->done_columns = MAX(end, t->done_columns);
        block->ready_columns = MIN(block->ready_columns, t->done_columns);
        block->end_column = MAX(block->end_column, t->done_columns);
        if (!arena && block->slides)
            block->bytes = MAX(block->bytes, (size_t)(block->end_column - block->first_column) *
                                                 block->column_floats * sizeof(float));
    }
}

/* Without an arena, it only finds how large the sliding blocks must be. */
void strips_run(struct plan *plan, struct plan_task *chain, char *arena)
{
    for (struct plan_task *t = chain; t < chain + chain->chain_length; t++) {
        struct block *block = block_of(plan, t->task.out);
        t->done_columns = block->first_column = block->end_column = 0;
    }
    for (int64_t round = 1; round <= chain->strip_count; round++)
        run_round(plan, chain, round, arena);
}

static void make_chain(struct plan *plan, int first, int last)
{
    struct plan_task *chain = &plan->tasks[first];
    int64_t height = chain->task.out->shape.dim[2], width = chain->task.out->shape.dim[COLUMN_AXIS];
    chain->strip_count = MIN(height * width / STRIP_PIXELS, width);
    if (first == last || chain->strip_count < MIN_STRIPS || width < MIN_ASPECT * height)
        return;
    chain->chain_length = last - first + 1;
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        if (!block->columns || block->last_task < first || block->first_task > last)
            continue;
        if (block->first_task >= first && block->last_task <= last) {
            block->slides = true;
            block->bytes = 0;
        }
        /* The tasks take turns, so what one of them needs is needed throughout. */
        block->first_task = MIN(block->first_task, first);
        block->last_task = MAX(block->last_task, last);
    }
    strips_run(plan, chain, NULL);
}

void strips_plan(struct plan *plan)
{
    for (size_t first = 0, end; first < plan->task_count; first = end + 1) {
        end = first;
        while (end < plan->task_count && can_chain(plan, &plan->tasks[end].task))
            end++;
        if (end > first)
            make_chain(plan, (int)first, (int)end - 1);
    }
}
