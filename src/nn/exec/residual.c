/* An Add after a convolution or a product joins its epilogue, with the activation after that. It
 * waits for a plan, since only an Add of equal shapes can. */
#include <math.h>

#include "nn/exec/neighbours.h"
#include "nn/exec/plan.h"
#include "nn/ops/unary.h"

static struct task *task_of(const struct plan *plan, const struct step *step)
{
    return &plan->step_tasks[step - plan->network->steps];
}

static bool ends_in_sums(const struct fusion *fusion)
{
    return fusion->can_add && fusion->after.low == -INFINITY && !fusion->activation.curve &&
           fusion->pool_height * fusion->pool_width == 1;
}

int absorb_residual(struct plan *plan, struct task *task, struct error *e)
{
    const struct network *n = plan->network;
    const struct step *step = task->step, *add = sole_reader(n, step->outputs[0]);
    if (!ends_in_sums(&step->fusion) || !add || !op_is(add->op, "Add"))
        return 0;
    struct task *sum = task_of(plan, add);
    int other = add->inputs[add->inputs[0] == step->outputs[0]];
    if (n->flows[other].producer > step - n->steps ||
        !shape_equal(&sum->in[0].shape, &sum->in[1].shape))
        return 0;

    struct step *joined = pool_copy(&plan->pool, step, sizeof *step);
    int *inputs = pool_alloc(&plan->pool, RESIDUAL + 1, sizeof *inputs);
    if (!joined || !inputs)
        return fail_no_memory(e);
    for (size_t i = 0; i < RESIDUAL; i++)
        inputs[i] = i < step->input_count ? step->inputs[i] : NO_VALUE;
    inputs[RESIDUAL] = other;
    joined->inputs = inputs;
    joined->outputs = add->outputs;
    task->input_count = joined->input_count = RESIDUAL + 1;
    task->step = joined;
    sum->op = NULL;

    const struct step *next = sole_reader(n, add->outputs[0]);
    if (next && activation_state(next)) {
        joined->fusion.activation = activation_state(next)->activation;
        joined->outputs = next->outputs;
        task_of(plan, next)->op = NULL;
    }
    return 0;
}
