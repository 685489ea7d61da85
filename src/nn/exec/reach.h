/* Which rows or columns of a task's inputs those of its result follow from. */
#pragma once

#include "nn/exec/plan.h"

static inline struct block *block_of(const struct plan *plan, const struct view *view)
{
    return view->type && view->block != NO_BLOCK ? &plan->blocks[view->block] : NULL;
}

static inline int64_t length_along(const struct view *view, enum way along)
{
    return view->shape.dim[PLANE_AXIS + along];
}

/* Else the input is left out, or every part of the result reads all of it. */
static inline bool is_cut(const struct task *task, size_t input)
{
    return task->in[input].type && !(task->op->formula && view_is_uniform(&task->in[input]));
}

/* A residual lies pixel for pixel with the result. */
static inline struct reach reach_of(const struct task *task, size_t input, enum way along)
{
    if (input == RESIDUAL && task->step->fusion.can_add)
        return SAME_PLACE;
    return along == DOWN ? task->reach_down : task->reach;
}

/* With the input's padding, which lies outside it. */
static inline struct interval interval_needed(const struct task *task, size_t input, enum way along,
                                              struct interval result)
{
    const struct reach reach = reach_of(task, input, along);
    return (struct interval){result.first / reach.zoom * reach.stride - reach.pad,
                             (result.end - 1) / reach.zoom * reach.stride - reach.pad + reach.span};
}

static inline struct interval interval_inside(struct interval range, int64_t length)
{
    const int64_t first = MIN(MAX(range.first, 0), length);
    return (struct interval){first, MIN(MAX(range.end, first), length)};
}

/* Whether the task can make some of its columns alone. */
bool can_cut_columns(const struct plan *plan, const struct task *task);
/* Whether a scan's plan can make any rectangle of its result alone, to the last bit. */
bool can_cut_scan(const struct plan *plan);
/* Going back from a range of such a scan's result, gives each task the range that later ones read,
 * and each block the range that it must hold. */
void trace_back(struct plan *plan, enum way along, struct interval result);
