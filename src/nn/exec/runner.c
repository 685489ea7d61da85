#include "nn/exec/runner.h"

#include <stdlib.h>

#include "nn/exec/strips.h"
#include "sys/pages.h"

/* What an arena keeps between runs: enough for ordinary lines; and more, while long ones keep
 * coming, since zeroing the pages anew would cost each of them a few percent. */
#define KEPT_BYTES (4 * MIB)
#define KEPT_FOR_LONG_LINES (8 * MIB)
/* And what the largest scan has needed, up to this: whoever polls a screen sends another soon. */
#define KEPT_FOR_PICTURES (16 * MIB)

struct runner {
    struct plan plan;
    struct crew *crew;
    bool timed;
    struct pages arena;
    size_t touched_bytes, picture_bytes;
    unsigned long_line_streak;
};

struct runner *runner_new(void)
{
    return calloc(1, sizeof(struct runner));
}

void runner_free(struct runner *r)
{
    if (!r)
        return;
    plan_free(&r->plan);
    pages_unmap(&r->arena);
    free(r);
}

static int reserve_arena(struct runner *r, size_t bytes, struct error *e)
{
    if (!r->arena.start || bytes > r->arena.bytes) {
        r->touched_bytes = 0;
        if (pages_map(&r->arena, MAX(bytes, KEPT_FOR_LONG_LINES), e) < 0)
            return -1;
    }
    r->touched_bytes = MAX(r->touched_bytes, bytes);
    r->long_line_streak = bytes > KEPT_BYTES ? r->long_line_streak + 1 : 0;
    return 0;
}

void runner_trim(struct runner *r)
{
    size_t kept = r->long_line_streak > 1 ? KEPT_FOR_LONG_LINES : KEPT_BYTES;
    kept = MAX(kept, MIN(round_up(r->picture_bytes, 2 * MIB), KEPT_FOR_PICTURES));
    if (r->touched_bytes <= kept)
        return;
    pages_discard(&r->arena, kept);
    r->touched_bytes = kept;
}

static void locate(const struct runner *r, const struct tensor *inputs, struct view *views,
                   size_t count)
{
    for (struct view *view = views; view < views + count; view++) {
        if (!view->type || view->data)
            continue;
        const struct block *block = &r->plan.blocks[view->block];
        char *start = block->input < 0 ? r->arena.start + block->offset : inputs[block->input].data;
        view->data = start + view->offset * (ptrdiff_t)dtype_size(view->type);
    }
}

static int run_plan(struct runner *r, const struct tensor *inputs, struct error *e)
{
    struct plan *plan = &r->plan;
    struct plan_task *end = plan->tasks + plan->task_count;
    for (struct plan_task *t = plan->tasks; t < end; t++) {
        locate(r, inputs, t->task.in, t->task.input_count);
        locate(r, inputs, t->task.out, t->task.output_count);
        size_t scratch = t->scratch_block == NO_BLOCK ? 0 : plan->blocks[t->scratch_block].offset;
        t->task.scratch = (float *)(r->arena.start + scratch);
    }
    for (struct plan_task *t = plan->tasks; t < end; t += MAX(t->chain_length, 1)) {
        if (stop_check(plan->options.stop, e) < 0)
            return -1;
        if (!t->chain_length)
            plan_run_task(plan, t, &t->task);
        else if (strips_run(plan, t, r->arena.start, e) < 0)
            return -1;
    }
    return 0;
}

struct plan *runner_plan(struct runner *r)
{
    return &r->plan;
}

int runner_run_plan(struct runner *r, const struct tensor *inputs, struct error *e)
{
    struct plan *plan = &r->plan;
    if (reserve_arena(r, plan->arena_bytes, e) < 0)
        return -1;
    if (plan->options.source)
        r->picture_bytes = MAX(r->picture_bytes, plan->arena_bytes);
    plan->timed = r->timed;
    return plan->task_count > 0 ? run_plan(r, inputs, e) : 0;
}

int runner_run_likely(struct runner *r, const struct network *network, const struct tensor *inputs,
                      struct tensor *outputs, const struct likely_classes *likely, struct error *e)
{
    struct plan *plan = &r->plan;
    plan_free(plan);
    const struct plan_options options = {.likely = likely};
    if (plan_make_with(plan, network, inputs, options, e) < 0 || runner_run_plan(r, inputs, e) < 0)
        return -1;
    locate(r, inputs, plan->outputs, network->graph->output_count);
    for (size_t i = 0; i < network->graph->output_count; i++)
        outputs[i] =
            (struct tensor){plan->outputs[i].type, plan->outputs[i].shape, plan->outputs[i].data};
    return 0;
}

int runner_run(struct runner *r, const struct network *network, const struct tensor *inputs,
               struct tensor *outputs, struct error *e)
{
    return runner_run_likely(r, network, inputs, outputs, NULL, e);
}

void runner_join(struct runner *r, struct crew *crew)
{
    r->crew = crew;
}

struct crew *runner_crew(const struct runner *r)
{
    return r->crew;
}

void runner_start_profile(struct runner *r)
{
    r->timed = true;
}

bool runner_profile(const struct runner *r, size_t index, struct task_profile *out)
{
    if (index >= r->plan.task_count)
        return false;
    const struct task *task = &r->plan.tasks[index].task;
    /* The steps at the ends of a scan are gone with it. */
    bool named =
        task->step && task->step != r->plan.options.source && task->step != r->plan.options.sink;
    *out = (struct task_profile){named ? task->step->node->name : "", task->op->name,
                                 task->out->shape, task->flops, r->plan.tasks[index].seconds};
    return true;
}
