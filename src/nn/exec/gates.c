/* Exporters spell Gelu, Swish and HardSwish in up to five nodes: x times a curve of x, with
 * arithmetic on single numbers around the curve. Those become one step. */
#include "nn/exec/neighbours.h"
#include "nn/ops/unary.h"

enum { MAX_PARTS = 16 };

struct gate {
    struct unary state;
    int input, output;
    size_t part_count;
    struct step *parts[MAX_PARTS + 1]; /* and the product */
};

static bool take_scaling(const struct network *n, struct gate *gate, struct step *step,
                         struct scaling *scaling)
{
    *scaling = scalar_scaling_of(n, step);
    if (!scaling->operand || gate->part_count >= MAX_PARTS)
        return false;
    gate->state.at_least_1d |= scaling->operand->shape.rank > 0;
    gate->parts[gate->part_count++] = step;
    return true;
}

static void reach_back(const struct network *n, struct gate *gate)
{
    struct activation *a = &gate->state.activation;
    for (struct scaling s; take_scaling(n, gate, sole_source(n, gate->input), &s);
         gate->input = s.data) {
        a->in_shift += a->in_scale * scaling_addend(&s, 0);
        a->in_scale *= scaling_factor(&s, 0);
    }
}

static void reach_on(const struct network *n, struct gate *gate)
{
    struct activation *a = &gate->state.activation;
    for (struct scaling s; take_scaling(n, gate, sole_reader(n, gate->output), &s);
         gate->output = s.step->outputs[0]) {
        a->out_scale *= scaling_factor(&s, 0);
        a->out_shift *= scaling_factor(&s, 0);
        a->shift *= scaling_factor(&s, 0);
        *(a->gated ? &a->shift : &a->out_shift) += scaling_addend(&s, 0);
    }
}

static void merge_gate(struct network *n, struct step *step, struct unary *state)
{
    struct gate gate = {*state, step->inputs[0], .output = step->outputs[0]};
    reach_back(n, &gate);
    reach_on(n, &gate);
    struct step *product = sole_reader(n, gate.output);
    if (!product || !op_is(product->op, "Mul") || node_attribute(product->node, "broadcast") ||
        product->inputs[product->inputs[0] == gate.output] != gate.input)
        return;
    gate.parts[gate.part_count++] = product;
    gate.output = product->outputs[0];
    gate.state.activation.gated = true;
    reach_on(n, &gate);

    *state = gate.state;
    step->inputs[0] = gate.input;
    step->outputs[0] = gate.output;
    for (size_t i = 0; i < gate.part_count; i++)
        gate.parts[i]->op = NULL;
}

void merge_gates(struct network *n)
{
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++) {
        struct unary *state = step->op ? activation_state(step) : NULL;
        if (state && !state->activation.gated)
            merge_gate(n, step, state);
    }
    steps_trace(n);
}
