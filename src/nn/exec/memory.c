/* Lays blocks out in one arena, so that those never needed together share their bytes. */
#include <limits.h>
#include <stdlib.h>

#include "nn/exec/plan.h"

static void touch(struct plan *plan, int index, int task)
{
    struct block *block = &plan->blocks[index];
    block->first_task = MIN(block->first_task, task);
    block->last_task = MAX(block->last_task, task);
}

static void touch_views(struct plan *plan, const struct view *views, size_t count, int task)
{
    for (size_t i = 0; i < count; i++)
        if (views[i].type && !views[i].data)
            touch(plan, views[i].block, task);
}

void find_lifetimes(struct plan *plan)
{
    for (size_t i = 0; i < plan->block_count; i++) {
        plan->blocks[i].first_task = INT_MAX;
        plan->blocks[i].last_task = -1;
    }
    for (int i = 0; (size_t)i < plan->task_count; i++) {
        const struct plan_task *planned = &plan->tasks[i];
        touch_views(plan, planned->task.in, planned->task.input_count, i);
        touch_views(plan, planned->task.out, planned->task.output_count, i);
        if (planned->scratch_block != NO_BLOCK)
            touch(plan, planned->scratch_block, i);
    }
    touch_views(plan, plan->outputs, plan->network->graph->output_count, (int)plan->task_count);
}

struct slot {
    struct block *block;
    struct slot *next; /* by offset, among those placed so far */
};

static int largest_first(const void *left, const void *right)
{
    const struct block *a = ((const struct slot *)left)->block;
    const struct block *b = ((const struct slot *)right)->block;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a < b ? -1 : a > b;
}

/* The first gap between the placed blocks that are needed at the same time as this one. */
static size_t find_gap(const struct slot *placed, const struct block *block, bool may_share)
{
    size_t offset = 0;
    for (; placed; placed = placed->next) {
        const struct block *other = placed->block;
        if (may_share &&
            (other->last_task < block->first_task || block->last_task < other->first_task))
            continue;
        if (offset + block->bytes <= other->offset)
            break;
        offset = MAX(offset, round_up(other->offset + other->bytes, CACHE_LINE));
    }
    return offset;
}

int assign_offsets(struct plan *plan, struct error *e)
{
    struct slot *slots = pool_alloc(&plan->pool, plan->block_count, sizeof *slots), *placed = NULL;
    if (!slots)
        return fail_no_memory(e);
    size_t count = 0;
    for (size_t i = 0; i < plan->block_count; i++)
        if (plan->blocks[i].input < 0)
            slots[count++].block = &plan->blocks[i];
    qsort(slots, count, sizeof *slots, largest_first);

    for (struct slot *slot = slots; slot < slots + count; slot++) {
        struct block *block = slot->block;
        block->offset = find_gap(placed, block, plan->network->passes & PASS_SHARE_MEMORY);
        plan->arena_bytes = MAX(plan->arena_bytes, block->offset + block->bytes);
        if (plan->arena_bytes > plan->network->max_bytes)
            return fail(e, ERR_TOO_LARGE, "the run needs more than the limit of %zu MiB",
                        plan->network->max_bytes / MIB);
        struct slot **link = &placed;
        while (*link && (*link)->block->offset < block->offset)
            link = &(*link)->next;
        slot->next = *link;
        *link = slot;
    }
    plan->arena_bytes += BYTE_SLACK;
    return 0;
}
