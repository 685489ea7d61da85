#include "nn/exec/strips.h"

#include <string.h>

enum { ROW_AXIS = 2, COLUMN_AXIS = 3, MAX_CHAIN_INPUTS = RESIDUAL + 1, MIN_STRIPS = 5 };
/* A line is no higher and no squarer than this. A strip of its first result has so many pixels. */
enum { MAX_LINE_HEIGHT = 64, MIN_ASPECT = 6, STRIP_PIXELS = 32 * 64 };
/* A picture is worth the columns kept between rounds if its largest result has this size. A strip
 * of that result then stays in the second cache level. A task waits until it has so many pixels to
 * do, which pay for streaming its weights. */
#define MIN_PICTURE_BYTES (4 * MIB)
#define STRIP_BYTES (256 * KIB)
enum { MIN_STEP_PIXELS = 128 };
#define NOT_WRITTEN INT64_MAX

static struct block *block_of(const struct plan *plan, const struct view *view)
{
    return view->type && view->block != NO_BLOCK ? &plan->blocks[view->block] : NULL;
}

static int64_t width_of(const struct view *view)
{
    return view->shape.dim[COLUMN_AXIS];
}

/* Whether the view's columns are those of its block, or it is not in the arena at all. */
static bool follows_columns(const struct plan *plan, const struct view *view)
{
    const struct block *block = block_of(plan, view);
    if (view->shape.rank != 4 || view->shape.dim[0] != 1)
        return false;
    return !block || block->input >= 0 ||
           (block->columns == width_of(view) && block->column_floats == view->stride[COLUMN_AXIS]);
}

/* Else the input is left out, or every strip reads all of it. */
static bool is_cut(const struct task *task, size_t input)
{
    return task->in[input].type && !(task->op->formula && view_is_uniform(&task->in[input]));
}

static bool can_chain(const struct plan *plan, const struct task *task)
{
    if (task->reach.span == 0 || task->input_count > MAX_CHAIN_INPUTS ||
        !follows_columns(plan, task->out) || width_of(task->out) == 1)
        return false;
    for (size_t i = 0; i < task->input_count; i++) {
        const struct block *block = block_of(plan, &task->in[i]);
        if (is_cut(task, i) ? !follows_columns(plan, &task->in[i]) : block && block->columns > 1)
            return false;
    }
    return true;
}

/* The columns of an input, with its padding, that columns `first` to `end` of the result need. */
static int64_t first_needed(const struct task *task, size_t input, int64_t first)
{
    struct reach reach = task_reach(task, &task->reach, input);
    return first / reach.zoom * reach.stride - reach.pad;
}

static int64_t end_needed(const struct task *task, size_t input, int64_t end)
{
    return first_needed(task, input, end - 1) + task_reach(task, &task->reach, input).span;
}

static int64_t inside(const struct view *view, int64_t column)
{
    return MIN(MAX(column, 0), width_of(view));
}

/* How far a task can get in a round. What comes from outside the chain is handed out evenly. */
static int64_t reachable_column(const struct plan *plan, const struct plan_task *t, int64_t round,
                                int64_t rounds)
{
    const struct task *task = &t->task;
    int64_t end = MIN(t->end_column, t->done_columns + t->pace);
    round = MIN(round, rounds);
    if (task->input_count == 0)
        end = t->first_column + (t->end_column - t->first_column) * round / rounds;
    for (size_t i = 0; i < task->input_count; i++) {
        if (!is_cut(task, i))
            continue;
        const struct view *in = &task->in[i];
        const struct block *block = block_of(plan, in);
        struct reach reach = task_reach(task, &task->reach, i);
        int64_t ready = block && block->ready_columns != NOT_WRITTEN
                            ? block->ready_columns
                            : width_of(in) * round / rounds;
        if (ready < inside(in, end_needed(task, i, t->end_column)))
            end = MIN(end, MAX(ready + reach.pad - reach.span + reach.stride, 0) / reach.stride *
                               reach.zoom);
    }
    if (end == t->end_column)
        return end;
    return t->done_columns +
           MAX(end - t->done_columns, 0) / task->reach.granule * task->reach.granule;
}

static void narrow_columns(const struct plan *plan, struct view *view, int64_t first, int64_t end)
{
    const struct block *block = block_of(plan, view);
    view_narrow(view, COLUMN_AXIS, first - (block ? block->first_column : 0), MAX(end - first, 0));
}

static void run_columns(const struct plan *plan, struct plan_task *t, int64_t end)
{
    struct task strip = t->task;
    struct view in[MAX_CHAIN_INPUTS] = {0}, out = *strip.out;
    for (size_t i = 0; i < strip.input_count; i++) {
        in[i] = strip.in[i];
        if (!is_cut(&t->task, i))
            continue;
        int64_t first = first_needed(&t->task, i, t->done_columns);
        if (i == 0)
            strip.reach.pad = inside(in, first) - first;
        narrow_columns(plan, &in[i], inside(&in[i], first),
                       inside(&in[i], end_needed(&t->task, i, end)));
    }
    narrow_columns(plan, &out, t->done_columns, end);
    strip.first_column = t->done_columns;
    strip.in = in;
    strip.out = &out;
    plan_run_task(plan, t, &strip);
}

/* Drops the columns of a block that no task of the chain will touch again. It waits until they are
 * half as many as those that have to move: a skip connection keeps a hundred. */
static void slide(const struct plan *plan, const struct plan_task *chain, struct block *block,
                  char *arena)
{
    int64_t keep = block->end_column;
    for (const struct plan_task *t = chain; t < chain + chain->chain_length; t++) {
        if (block_of(plan, t->task.out) == block)
            keep = MIN(keep, t->done_columns);
        for (size_t i = 0; i < t->task.input_count; i++)
            if (block_of(plan, &t->task.in[i]) == block)
                keep = MIN(keep, MAX(first_needed(&t->task, i, t->done_columns), 0));
    }
    if (keep <= block->first_column || 2 * (keep - block->first_column) < block->end_column - keep)
        return;
    size_t column_bytes = block->column_floats * sizeof(float);
    if (arena)
        memmove(arena + block->offset,
                arena + block->offset + (keep - block->first_column) * column_bytes,
                (block->end_column - keep) * column_bytes);
    block->first_column = keep;
}

/* Returns whether the chain is done. */
static bool run_round(struct plan *plan, struct plan_task *chain, int64_t round, char *arena)
{
    bool done = true;
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        block->ready_columns = NOT_WRITTEN;
    for (struct plan_task *t = chain; t < chain + chain->chain_length; t++) {
        struct block *block = block_of(plan, t->task.out);
        int64_t end = reachable_column(plan, t, round, chain->strip_count);
        if (block->slides && end > t->done_columns)
            slide(plan, chain, block, arena);
        if (arena && end > t->done_columns)
            run_columns(plan, t, end);
        t->done_columns = end;
        done &= end == t->end_column;
        block->ready_columns = MIN(block->ready_columns, end);
        block->end_column = MAX(block->end_column, end);
        if (!arena && block->slides)
            block->bytes = MAX(block->bytes, (size_t)(block->end_column - block->first_column) *
                                                 block->column_floats * sizeof(float));
    }
    return done;
}

/* Without an arena, it only finds how large the sliding blocks must be. */
int strips_run(struct plan *plan, struct plan_task *chain, char *arena, struct error *e)
{
    for (struct plan_task *t = chain + chain->chain_length; t-- > chain;) {
        struct block *block = block_of(plan, t->task.out);
        t->done_columns = t->first_column;
        block->first_column = block->end_column = block->slides ? t->first_column : 0;
    }
    for (int64_t round = 1; !run_round(plan, chain, round, arena); round++)
        if (arena && stop_check(plan->options.stop, e) < 0)
            return -1;
    return 0;
}

/* Going back from a share of the last result, each task computes only what later ones read. */
static void keep_to_part(struct plan *plan, struct plan_task *chain)
{
    struct plan_task *last = chain + chain->chain_length - 1;
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        block->wanted_first = INT64_MAX;
    struct block *result = block_of(plan, last->task.out);
    result->wanted_first = last->end_column * plan->options.part / plan->options.parts;
    result->wanted_end = last->end_column * (plan->options.part + 1) / plan->options.parts;
    for (struct plan_task *t = last + 1; t-- > chain;) {
        struct block *own = block_of(plan, t->task.out);
        int64_t zoom = t->task.reach.zoom;
        t->end_column = own->wanted_end = (own->wanted_end + zoom - 1) / zoom * zoom;
        t->first_column = own->wanted_first = MIN(own->wanted_first / zoom * zoom, t->end_column);
        for (size_t i = 0; i < t->task.input_count; i++) {
            const struct view *in = &t->task.in[i];
            struct block *block = block_of(plan, in);
            if (!block || !is_cut(&t->task, i))
                continue;
            block->wanted_first =
                MIN(block->wanted_first, inside(in, first_needed(&t->task, i, t->first_column)));
            block->wanted_end =
                MAX(block->wanted_end, inside(in, end_needed(&t->task, i, t->end_column)));
        }
    }
}

/* The tasks take turns, so what one of them needs is needed throughout. */
static void keep_throughout(struct plan *plan, const struct view *views, size_t count, int first,
                            int last)
{
    for (const struct view *view = views; view < views + count; view++) {
        struct block *block = block_of(plan, view);
        if (!block || block->slides)
            continue;
        if (block->columns && block->first_task >= first && block->last_task <= last) {
            block->slides = true;
            block->bytes = 0;
        }
        block->first_task = MIN(block->first_task, first);
        block->last_task = MAX(block->last_task, last);
    }
}

static bool is_line(const struct view *view)
{
    int64_t height = view->shape.dim[ROW_AXIS];
    return height <= MAX_LINE_HEIGHT && width_of(view) >= MIN_ASPECT * height;
}

/* 0 if the chain is better run whole. */
static int64_t count_strips(const struct plan *plan, const struct plan_task *chain, size_t length)
{
    const struct view *start = chain->task.out;
    size_t largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = MAX(largest, shape_elements(&chain[i].task.out->shape) * sizeof(float));
    int64_t count = is_line(start) ? start->shape.dim[ROW_AXIS] * width_of(start) / STRIP_PIXELS
                                   : (int64_t)(largest / STRIP_BYTES);
    count = MIN(count, width_of(start));
    if (plan->options.source && length == plan->task_count)
        return MAX(count / plan->options.parts, 1);
    return length > 1 && count >= MIN_STRIPS && (is_line(start) || largest >= MIN_PICTURE_BYTES)
               ? count
               : 0;
}

static void make_chain(struct plan *plan, int first, int last)
{
    struct plan_task *chain = &plan->tasks[first], *end = &plan->tasks[last + 1];
    chain->strip_count = count_strips(plan, chain, end - chain);
    if (chain->strip_count == 0)
        return;
    chain->chain_length = end - chain;
    for (struct plan_task *t = chain; t < end; t++) {
        t->end_column = width_of(t->task.out);
        keep_throughout(plan, t->task.in, t->task.input_count, first, last);
        keep_throughout(plan, t->task.out, 1, first, last);
    }
    if (plan->options.parts > 1 && chain->chain_length == plan->task_count)
        keep_to_part(plan, chain);
    for (struct plan_task *t = chain; t < end; t++) {
        int64_t *granule = &t->task.reach.granule,
                height = MAX(t->task.out->shape.dim[ROW_AXIS], 1);
        if (!is_line(chain->task.out))
            *granule = (int64_t)round_up(divide_up(MIN_STEP_PIXELS, height), *granule);
        /* What a coarse level lets go at once is worked off over several rounds. */
        size_t share = divide_up(t->end_column - t->first_column, chain->strip_count);
        t->pace = (int64_t)round_up(share + share / 2 + 1, *granule);
    }
    strips_run(plan, chain, NULL, NULL);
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
