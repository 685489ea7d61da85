#include "nn/exec/plan.h"

#include "nn/exec/strips.h"

static int start_values(struct plan *plan, const struct tensor *inputs, struct error *e)
{
    const struct graph *graph = plan->network->graph;
    plan->values = pool_alloc(&plan->pool, graph->value_count, sizeof *plan->values);
    plan->outputs = pool_alloc(&plan->pool, graph->output_count, sizeof *plan->outputs);
    plan->step_tasks = pool_alloc(&plan->pool, plan->network->step_count, sizeof *plan->step_tasks);
    if (!plan->values || !plan->outputs || !plan->step_tasks)
        return fail_no_memory(e);
    for (size_t value = 0; value < graph->value_count; value++)
        if (graph->values[value].tensor.data)
            plan->values[value] = view_of_tensor(&graph->values[value].tensor);
    for (size_t i = 0; i < graph->input_count; i++) {
        struct view *view = &plan->values[graph->inputs[i]];
        if (check_input(&graph->values[graph->inputs[i]], &inputs[i], e) < 0)
            return -1;
        *view = view_of_tensor(&inputs[i]);
        /* Integers count as known, since shapes may follow from them. */
        if (plan->options.source
                ? place_source(plan, plan->options.source, view, e) < 0
                : view->type == DTYPE_FLOAT32 && place_input(plan, view, (int)i, e) < 0)
            return -1;
    }
    return 0;
}

static void fetch_inputs(const struct plan *plan, const struct task *task)
{
    for (size_t i = 0; i < task->input_count; i++)
        if (task->step->inputs[i] != NO_VALUE)
            task->in[i] = plan->values[task->step->inputs[i]];
}

static void publish_outputs(const struct plan *plan, const struct task *task)
{
    for (size_t i = 0; i < task->output_count; i++)
        if (task->step->outputs[i] != NO_VALUE)
            plan->values[task->step->outputs[i]] = task->out[i];
}

/* Finds every shape. What follows from shapes and constants alone is computed on the way. */
static int infer_steps(struct plan *plan, struct error *e)
{
    for (size_t i = 0; i < plan->network->step_count; i++) {
        const struct step *step = &plan->network->steps[i];
        struct task *task = &plan->step_tasks[i];
        if (task_init(task, plan, step, e) < 0)
            return -1;
        fetch_inputs(plan, task);
        if (task_infer(task, e) < 0 ||
            (task_inputs_are_known(task) && place_task(plan, task, e) < 0))
            return fail_at(e, step);
        publish_outputs(plan, task);
    }
    return 0;
}

static int place_steps(struct plan *plan, struct error *e)
{
    const struct network *network = plan->network;
    for (struct task *task = plan->step_tasks; task < plan->step_tasks + network->step_count;
         task++) {
        if (!task->op || task_inputs_are_known(task) || task->out->data)
            continue;
        if (network->passes & PASS_FUSE_RESIDUAL && absorb_residual(plan, task, e) < 0)
            return -1;
        fetch_inputs(plan, task);
        if (place_task(plan, task, e) < 0)
            return fail_at(e, task->step);
        publish_outputs(plan, task);
        for (size_t i = 0; i < task->output_count; i++) {
            if (!task->out[i].type)
                continue;
            int *last_step = &plan->blocks[task->out[i].block].last_step;
            *last_step = MAX(*last_step, network->flows[task->step->outputs[i]].last_reader);
        }
    }
    if (plan->options.sink)
        return place_sink(plan, plan->options.sink, &plan->values[network->graph->outputs[0]], e);
    for (size_t i = 0; i < network->graph->output_count; i++) {
        plan->outputs[i] = plan->values[network->graph->outputs[i]];
        if (place_output(plan, &plan->outputs[i], e) < 0)
            return -1;
    }
    return 0;
}

int plan_make_with(struct plan *plan, const struct network *network, const struct tensor *input,
                   struct plan_options options, struct error *e)
{
    *plan = (struct plan){.network = network, .options = options};
    if (start_values(plan, input, e) < 0 || infer_steps(plan, e) < 0 || place_steps(plan, e) < 0)
        return -1;
    find_lifetimes(plan);
    if (network->passes & PASS_STRIPS)
        strips_plan(plan);
    return assign_offsets(plan, e);
}

int plan_make(struct plan *plan, const struct network *network, const struct tensor *inputs,
              struct error *e)
{
    return plan_make_with(plan, network, inputs, (struct plan_options){0}, e);
}

void plan_free(struct plan *plan)
{
    pool_free(&plan->pool);
    *plan = (struct plan){0};
}
