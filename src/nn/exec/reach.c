#include "nn/exec/reach.h"

/* Whether the view's columns are those of its block, or it is not in the arena at all. */
static bool follows_columns(const struct plan *plan, const struct view *view)
{
    const struct block *block = block_of(plan, view);
    if (view->shape.rank != 4 || view->shape.dim[0] != 1)
        return false;
    return !block || block->input >= 0 ||
           (block->columns == length_along(view, ACROSS) &&
            block->column_stride == view->stride[PLANE_AXIS + ACROSS]);
}

static bool follows_rows(const struct plan *plan, const struct view *view)
{
    const struct block *block = block_of(plan, view);
    return block && view->stride[PLANE_AXIS + DOWN] == block->row_stride &&
           length_along(view, DOWN) * block->row_stride == block->column_stride;
}

bool can_cut_columns(const struct plan *plan, const struct task *task)
{
    if (task->reach.span == 0 || task->input_count > MAX_CHAIN_INPUTS ||
        !follows_columns(plan, task->out) || length_along(task->out, ACROSS) == 1)
        return false;
    for (size_t i = 0; i < task->input_count; i++) {
        const struct block *block = block_of(plan, &task->in[i]);
        if (is_cut(task, i) ? !follows_columns(plan, &task->in[i]) : block && block->columns > 1)
            return false;
    }
    return true;
}

bool can_cut_scan(const struct plan *plan)
{
    if (!plan->options.source || !(plan->network->passes & PASS_STRIPS))
        return false;
    for (const struct plan_task *t = plan->tasks; t < plan->tasks + plan->task_count; t++) {
        if (!can_cut_columns(plan, &t->task) || !follows_rows(plan, t->task.out))
            return false;
        for (size_t i = 0; i < t->task.input_count; i++)
            if (is_cut(&t->task, i) && !follows_rows(plan, &t->task.in[i]))
                return false;
    }
    return true;
}

static void widen(struct interval *range, struct interval more)
{
    if (range->first == range->end)
        *range = more;
    else if (more.first < more.end)
        *range = (struct interval){MIN(range->first, more.first), MAX(range->end, more.end)};
}

void trace_back(struct plan *plan, enum way along, struct interval result)
{
    struct plan_task *end = plan->tasks + plan->task_count;
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        block->held[along] = (struct interval){0};
    const struct view *last = end[-1].task.out;
    block_of(plan, last)->held[along] = interval_inside(result, length_along(last, along));
    for (struct plan_task *t = end; t-- > plan->tasks;) {
        const struct task *task = &t->task;
        struct interval *own = &block_of(plan, task->out)->held[along];
        /* Winograd's tiles round differently if they lie differently. */
        const int64_t granule = reach_of(task, 0, along).granule;
        if (own->first < own->end)
            *own = interval_inside((struct interval){own->first / granule * granule,
                                                     (int64_t)round_up(own->end, granule)},
                                   length_along(task->out, along));
        t->made[along] = *own;
        for (size_t i = 0; own->first < own->end && i < task->input_count; i++)
            if (is_cut(task, i))
                widen(&block_of(plan, &task->in[i])->held[along],
                      interval_inside(interval_needed(task, i, along, t->made[along]),
                                      length_along(&task->in[i], along)));
    }
}
