/* The checks that every operator relies on. */
#include "nn/exec/plan.h"

#include "sys/clock.h"

int check_input(const struct value *declared, const struct tensor *given, struct error *e)
{
    const struct tensor *wanted = &declared->tensor;
    if (shape_check(&given->shape, e) < 0)
        return fail_in(e, "input '%s'", declared->name);
    bool fits = wanted->shape.rank < 0 || wanted->shape.rank == given->shape.rank;
    for (int axis = 0; fits && axis < wanted->shape.rank; axis++)
        fits = wanted->shape.dim[axis] < 0 || wanted->shape.dim[axis] == given->shape.dim[axis];
    if (fits && given->type == wanted->type)
        return 0;
    return fail(e, ERR_BAD_TENSOR, "input '%s' is %s %s, need %s %s", declared->name,
                dtype_name(given->type), shape_text(&given->shape).text, dtype_name(wanted->type),
                wanted->shape.rank < 0 ? "of any shape" : shape_text(&wanted->shape).text);
}

int task_init(struct task *task, struct plan *plan, const struct step *step, struct error *e)
{
    const struct op *op = step->op;
    size_t inputs = op->max_inputs == VARIADIC ? step->input_count : MAX(op->max_inputs, 1);
    size_t outputs = op->extra_outputs == VARIADIC ? step->output_count : 1 + op->extra_outputs;
    inputs = MAX(inputs, step->fusion.can_add ? RESIDUAL + 1 : 0);
    struct view *views = pool_alloc(&plan->pool, inputs + outputs, sizeof *views);
    if (!views)
        return fail_no_memory(e);
    *task = (struct task){op,
                          step,
                          plan->network->kernels,
                          step->input_count,
                          step->output_count,
                          .in = views,
                          .out = views + inputs,
                          .pool = &plan->pool};
    const struct graph *graph = plan->network->graph;
    if (plan->options.likely && graph->output_count == 1 && step->outputs[0] == graph->outputs[0] &&
        plan->network->flows[step->outputs[0]].reader_count == 1)
        task->likely = plan->options.likely;
    return 0;
}

bool task_inputs_are_known(const struct task *task)
{
    for (size_t i = 0; i < task->input_count; i++)
        if (task->in[i].type && !task->in[i].data)
            return false;
    return true;
}

static int check_types(const struct task *task, struct error *e)
{
    for (size_t i = 0; i < task->input_count; i++) {
        const struct view *in = &task->in[i];
        bool is_index = i < 32 && task->op->indices & INPUT(i);
        if (!in->type)
            continue;
        if (is_index && in->type != DTYPE_INT32 && in->type != DTYPE_INT64)
            return fail(e, ERR_BAD_MODEL, "input %zu is %s, need integers", i,
                        dtype_name(in->type));
        if (is_index && !in->data)
            return fail(e, ERR_UNSUPPORTED_MODEL,
                        "input %zu may follow from shapes and constants only, not from data", i);
        if (!is_index && !task->op->any_type && in->type != DTYPE_FLOAT32 &&
            in->type != DTYPE_UINT8)
            return fail(e, ERR_UNSUPPORTED_MODEL, "input %zu is %s; only float32 is supported", i,
                        dtype_name(in->type));
    }
    return 0;
}

int task_infer(struct task *task, struct error *e)
{
    if (check_types(task, e) < 0)
        return -1;
    for (size_t i = 0; i < task->output_count; i++) {
        task->out[i] = task->in[0];
        if (task->op->run || task->op->joins) {
            task->out[i].data = NULL;
            task->out[i].block = NO_BLOCK;
        }
    }
    if (task->op->infer(task, e) < 0)
        return -1;
    for (size_t i = 0; i < task->output_count; i++) {
        if (shape_check(&task->out[i].shape, e) < 0)
            return -1;
        if (task->step->outputs[i] == NO_VALUE)
            task->out[i].type = DTYPE_NONE;
    }
    if (task->op->scratch_floats)
        task->scratch_floats = task->op->scratch_floats(task);
    return 0;
}

void plan_run_task(const struct plan *plan, struct plan_task *planned, const struct task *task)
{
    double start = plan->timed ? clock_seconds() : 0;
    task->op->run(task);
    if (plan->timed)
        planned->seconds += clock_seconds() - start;
}
