#include "nn/exec/strips.h"

#include <string.h>

#include "nn/exec/reach.h"

enum { MIN_STRIPS = 5 };
/* A line is no higher and no squarer than this. A strip of its first result has so many pixels. */
enum { MAX_LINE_HEIGHT = 64, MIN_ASPECT = 6, STRIP_PIXELS = 32 * 64 };
/* A picture is worth the columns kept between rounds if its largest result has this size. A strip
 * of that result then stays in the second cache level. A task waits until it has so many pixels to
 * do, which pay for streaming its weights. */
#define MIN_PICTURE_BYTES (4 * MIB)
#define STRIP_BYTES (256 * KIB)
enum { MIN_STEP_PIXELS = 128 };
#define NOT_WRITTEN INT64_MAX

static int64_t length_of(struct interval range)
{
    return range.end - range.first;
}

/* How far a task can get in a round. What comes from outside the chain is handed out evenly. */
static int64_t reachable_column(const struct plan *plan, const struct plan_task *t, int64_t round,
                                int64_t rounds)
{
    const struct task *task = &t->task;
    const struct interval columns = t->made[ACROSS];
    int64_t end = MIN(columns.end, t->done_columns + t->pace);
    round = MIN(round, rounds);
    if (task->input_count == 0)
        end = columns.first + length_of(columns) * round / rounds;
    for (size_t i = 0; i < task->input_count && t->done_columns < columns.end; i++) {
        if (!is_cut(task, i))
            continue;
        const struct block *block = block_of(plan, &task->in[i]);
        const struct reach reach = reach_of(task, i, ACROSS);
        const int64_t width = length_along(&task->in[i], ACROSS);
        const int64_t ready = block && block->ready_columns != NOT_WRITTEN ? block->ready_columns
                                                                           : width * round / rounds;
        const struct interval needed =
            interval_inside(interval_needed(task, i, ACROSS, columns), width);
        if (length_of(needed) > 0 && ready < needed.end)
            end = MIN(end, MAX(ready + reach.pad - reach.span + reach.stride, 0) / reach.stride *
                               reach.zoom);
    }
    if (end == columns.end)
        return end;
    return t->done_columns + MAX(end - t->done_columns, 0) / t->step_columns * t->step_columns;
}

static void narrow(const struct plan *plan, struct view *view, enum way along,
                   struct interval range)
{
    const struct block *block = block_of(plan, view);
    const int64_t start = block && block->slides ? block->held[along].first : 0;
    if (block && block->slides && along == ACROSS)
        view->stride[PLANE_AXIS + ACROSS] = length_of(block->held[DOWN]) * block->row_stride;
    view_narrow(view, PLANE_AXIS + (int)along, range.first - start, length_of(range));
}

static void run_columns(const struct plan *plan, struct plan_task *t, int64_t end)
{
    const struct interval made[] = {[DOWN] = t->made[DOWN], [ACROSS] = {t->done_columns, end}};
    struct task strip = t->task;
    struct view in[MAX_CHAIN_INPUTS] = {0}, out = *strip.out;
    for (size_t i = 0; i < strip.input_count; i++)
        in[i] = strip.in[i];
    for (enum way along = t->has_all_rows ? ACROSS : DOWN; along <= ACROSS; along++) {
        for (size_t i = 0; i < strip.input_count; i++) {
            if (!is_cut(&t->task, i))
                continue;
            const struct interval needed = interval_needed(&t->task, i, along, made[along]);
            const struct interval inside = interval_inside(needed, length_along(&in[i], along));
            if (i == 0)
                (along == DOWN ? &strip.reach_down : &strip.reach)->pad =
                    inside.first - needed.first;
            narrow(plan, &in[i], along, inside);
        }
        narrow(plan, &out, along, made[along]);
    }
    strip.first_row = made[DOWN].first;
    strip.first_column = made[ACROSS].first;
    strip.in = in;
    strip.out = &out;
    plan_run_task(plan, t, &strip);
}

static size_t column_bytes(const struct block *block)
{
    return (size_t)(length_of(block->held[DOWN]) * block->row_stride) * block->element_size;
}

/* Drops the columns of a block that no task of the chain will touch again. It waits until they are
 * half as many as those that have to move: a skip connection keeps a hundred. */
static void slide(const struct plan *plan, const struct plan_task *chain, struct block *block,
                  char *arena)
{
    struct interval *held = &block->held[ACROSS];
    int64_t keep = held->end;
    for (const struct plan_task *t = chain; t < chain + chain->chain_length; t++) {
        const struct interval left = {t->done_columns, t->made[ACROSS].end};
        if (length_of(left) > 0 && block_of(plan, t->task.out) == block)
            keep = MIN(keep, left.first);
        for (size_t i = 0; length_of(left) > 0 && i < t->task.input_count; i++)
            if (block_of(plan, &t->task.in[i]) == block)
                keep = MIN(keep, MAX(interval_needed(&t->task, i, ACROSS, left).first, 0));
    }
    if (keep <= held->first || 2 * (keep - held->first) < held->end - keep)
        return;
    if (arena)
        memmove(arena + block->offset,
                arena + block->offset + (keep - held->first) * column_bytes(block),
                (held->end - keep) * column_bytes(block));
    held->first = keep;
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
        if (arena && end > t->done_columns && length_of(t->made[DOWN]) > 0)
            run_columns(plan, t, end);
        t->done_columns = end;
        done &= end == t->made[ACROSS].end;
        block->ready_columns = MIN(block->ready_columns, end);
        block->held[ACROSS].end = MAX(block->held[ACROSS].end, end);
        if (!arena && block->slides)
            block->bytes =
                MAX(block->bytes, (size_t)length_of(block->held[ACROSS]) * column_bytes(block));
    }
    return done;
}

/* Without an arena, it only finds how large the sliding blocks must be. */
int strips_run(struct plan *plan, struct plan_task *chain, char *arena, struct error *e)
{
    for (struct plan_task *t = chain + chain->chain_length; t-- > chain;) {
        t->done_columns = t->made[ACROSS].first;
        block_of(plan, t->task.out)->held[ACROSS] =
            (struct interval){t->done_columns, t->done_columns};
    }
    for (int64_t round = 1; !run_round(plan, chain, round, arena); round++)
        if (arena && stop_check(plan->options.stop, e) < 0)
            return -1;
    return 0;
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
    int64_t height = length_along(view, DOWN);
    return height <= MAX_LINE_HEIGHT && length_along(view, ACROSS) >= MIN_ASPECT * height;
}

static int64_t pixels_of(const struct plan_task *t)
{
    return length_of(t->made[DOWN]) * length_of(t->made[ACROSS]);
}

/* 0 if the chain is better run whole. */
static int64_t count_strips(const struct plan *plan, const struct plan_task *chain, size_t length)
{
    const struct view *start = chain->task.out;
    size_t largest = 0;
    for (const struct plan_task *t = chain; t < chain + length; t++)
        largest = MAX(largest, (size_t)(pixels_of(t) * t->task.out->shape.dim[1]) *
                                   dtype_size(t->task.out->type));
    int64_t count =
        is_line(start) ? pixels_of(chain) / STRIP_PIXELS : (int64_t)(largest / STRIP_BYTES);
    count = MIN(count, length_of(chain->made[ACROSS]));
    if (plan->options.source && length == plan->task_count)
        return MAX(count, 1);
    return length > 1 && count >= MIN_STRIPS && (is_line(start) || largest >= MIN_PICTURE_BYTES)
               ? count
               : 0;
}

/* Fewer rows may be cut into larger blocks. */
static void fit_scratch(struct plan *plan, const struct plan_task *t)
{
    struct task part = t->task;
    struct view out = *part.out;
    out.shape.dim[PLANE_AXIS + DOWN] = MAX(length_of(t->made[DOWN]), 1);
    part.out = &out;
    if (part.op->scratch_floats && t->scratch_block != NO_BLOCK)
        plan->blocks[t->scratch_block].bytes = part.op->scratch_floats(&part) * sizeof(float);
}

static void make_chain(struct plan *plan, int first, int last)
{
    struct plan_task *chain = &plan->tasks[first], *end = &plan->tasks[last + 1];
    const bool is_part = can_cut_scan(plan);
    for (struct plan_task *t = chain; t < end; t++) {
        t->has_all_rows = !is_part;
        for (enum way along = DOWN; along <= ACROSS; along++)
            t->made[along] = (struct interval){0, length_along(t->task.out, along)};
    }
    for (enum way along = DOWN; is_part && along <= ACROSS; along++)
        trace_back(plan, along, plan->options.wanted[along]);
    chain->strip_count = count_strips(plan, chain, end - chain);
    if (chain->strip_count == 0)
        return;
    chain->chain_length = end - chain;
    for (struct plan_task *t = chain; t < end; t++) {
        keep_throughout(plan, t->task.in, t->task.input_count, first, last);
        keep_throughout(plan, t->task.out, 1, first, last);
        if (is_part)
            fit_scratch(plan, t);
        const size_t least = is_line(chain->task.out)
                                 ? 1
                                 : divide_up(MIN_STEP_PIXELS, MAX(length_of(t->made[DOWN]), 1));
        t->step_columns = (int64_t)round_up(least, t->task.reach.granule);
        /* What a coarse level lets go at once is worked off over several rounds. */
        size_t share = divide_up(length_of(t->made[ACROSS]), chain->strip_count);
        t->pace = (int64_t)round_up(share + share / 2 + 1, t->step_columns);
    }
    strips_run(plan, chain, NULL, NULL);
}

void strips_plan(struct plan *plan)
{
    for (size_t first = 0, end; first < plan->task_count; first = end + 1) {
        end = first;
        while (end < plan->task_count && can_cut_columns(plan, &plan->tasks[end].task))
            end++;
        if (end > first)
            make_chain(plan, (int)first, (int)end - 1);
    }
}
