#include "nn/exec/steps.h"

static void drop_unneeded(struct network *n)
{
    for (size_t i = n->step_count; i-- > 0;) {
        struct step *step = &n->steps[i];
        bool needed = false;
        for (size_t o = 0; step->op && o < step->output_count; o++) {
            if (step->outputs[o] != NO_VALUE && n->flows[step->outputs[o]].reader_count == 0)
                step->outputs[o] = NO_VALUE;
            needed |= step->outputs[o] != NO_VALUE;
        }
        if (!needed)
            step->op = NULL;
        for (size_t in = 0; needed && in < step->input_count; in++)
            if (step->inputs[in] != NO_VALUE)
                n->flows[step->inputs[in]].reader_count++;
    }
    size_t kept = 0;
    for (size_t i = 0; i < n->step_count; i++)
        if (n->steps[i].op)
            n->steps[kept++] = n->steps[i];
    n->step_count = kept;
}

static void trace_step(struct network *n, int index)
{
    const struct step *step = &n->steps[index];
    for (size_t i = 0; i < step->input_count; i++) {
        if (step->inputs[i] == NO_VALUE)
            continue;
        struct flow *flow = &n->flows[step->inputs[i]];
        flow->last_reader = index;
        if (step->op->joins && flow->joiner == NO_STEP)
            flow->joiner = index;
    }
    for (size_t i = 0; i < step->output_count; i++)
        if (step->outputs[i] != NO_VALUE)
            n->flows[step->outputs[i]].producer = index;
}

void steps_trace(struct network *n)
{
    struct graph *graph = n->graph;
    for (size_t value = 0; value < graph->value_count; value++)
        n->flows[value] = (struct flow){NO_STEP, 0, NO_STEP, NO_STEP};
    for (size_t i = 0; i < graph->output_count; i++)
        n->flows[graph->outputs[i]].reader_count++;
    drop_unneeded(n);
    for (size_t i = 0; i < n->step_count; i++)
        trace_step(n, (int)i);
    for (size_t i = 0; i < graph->output_count; i++)
        n->flows[graph->outputs[i]].last_reader = (int)n->step_count;
    for (size_t value = 0; value < graph->value_count; value++)
        if (n->flows[value].reader_count == 0)
            tensor_free(&graph->values[value].tensor);
}

void steps_release(struct network *n, int value)
{
    if (value != NO_VALUE && --n->flows[value].reader_count == 0)
        tensor_free(&n->graph->values[value].tensor);
}

int steps_fail(const struct network *n, const struct step *step, struct error *e)
{
    if (n->pool.reached_limit)
        error_format(e, ERR_UNSUPPORTED_MODEL, "the weights need more than the limit of %zu MiB",
                     n->max_bytes / MIB);
    return fail_at(e, step);
}
