/* Work that needs no input is done at load. */
#include <stdlib.h>

#include "nn/exec/plan.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

bool *find_weight_sources(const struct graph *graph)
{
    bool *sources = calloc(graph->value_count + 1, sizeof *sources);
    for (size_t i = graph->node_count; sources && i-- > 0;) {
        const struct node *node = &graph->nodes[i];
        const struct op *op = op_find(node->op);
        bool feeds_weight = false;
        for (size_t o = 0; o < node->output_count; o++)
            feeds_weight |= node->outputs[o] != NO_VALUE && sources[node->outputs[o]];
        for (size_t in = 0; in < node->input_count; in++)
            if (node->inputs[in] != NO_VALUE &&
                (feeds_weight || (op && in < 32 && op->weights & INPUT(in))))
                sources[node->inputs[in]] = true;
    }
    return sources;
}

int network_bind_weights(struct graph *graph, struct tensor *inputs, struct error *e)
{
    for (size_t i = 0; i < graph->input_count; i++)
        if (check_input(&graph->values[graph->inputs[i]], &inputs[i], e) < 0)
            return -1;
    bool *sources = find_weight_sources(graph);
    if (!sources)
        return fail_no_memory(e);
    size_t kept = 0;
    for (size_t i = 0; i < graph->input_count; i++) {
        struct tensor tensor = inputs[i];
        inputs[i].data = NULL;
        if (sources[graph->inputs[i]]) {
            graph->values[graph->inputs[i]].tensor = tensor;
        } else {
            graph->inputs[kept] = graph->inputs[i];
            inputs[kept++] = tensor;
        }
    }
    graph->input_count = kept;
    free(sources);
    return 0;
}

static int keep_result(struct tensor *constant, const struct view *result, size_t *budget,
                       struct error *e)
{
    *constant = (struct tensor){result->type, result->shape, NULL};
    if (shape_elements(&result->shape) > *budget / dtype_size(result->type))
        return fail(e, ERR_UNSUPPORTED_MODEL,
                    "the constants that the model computes are too large");
    *budget -= tensor_bytes(constant);
    if (tensor_alloc(constant, e) < 0)
        return -1;
    struct view dense = view_of_tensor(constant);
    view_copy(&dense, result);
    return 0;
}

static int compute(struct plan *plan, const struct step *step, size_t *budget, struct error *e)
{
    struct value *values = plan->network->graph->values;
    struct task task;
    if (task_init(&task, plan, step, e) < 0)
        return -1;
    for (size_t i = 0; i < step->input_count; i++)
        if (step->inputs[i] != NO_VALUE)
            task.in[i] = view_of_tensor(&values[step->inputs[i]].tensor);
    if (task_infer(&task, e) < 0 || place_task(plan, &task, e) < 0)
        return -1;
    for (size_t i = 0; i < step->output_count; i++)
        if (step->outputs[i] != NO_VALUE &&
            keep_result(&values[step->outputs[i]].tensor, &task.out[i], budget, e) < 0)
            return -1;
    return 0;
}

int fold_step(struct network *network, struct step *step, size_t *budget, struct error *e)
{
    struct plan plan = {.network = network};
    int status = compute(&plan, step, budget, e);
    plan_free(&plan);
    for (size_t i = 0; i < step->input_count; i++)
        steps_release(network, step->inputs[i]);
    step->op = NULL;
    return status;
}
