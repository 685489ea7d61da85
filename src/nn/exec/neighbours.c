#include "nn/exec/neighbours.h"

#include <math.h>

struct step *sole_reader(const struct network *n, int value)
{
    if (value == NO_VALUE)
        return NULL;
    const struct flow *flow = &n->flows[value];
    if (flow->reader_count != 1 || (size_t)flow->last_reader == n->step_count)
        return NULL;
    return n->steps[flow->last_reader].op ? &n->steps[flow->last_reader] : NULL;
}

struct step *sole_source(const struct network *n, int value)
{
    const struct flow *flow = &n->flows[value];
    if (flow->reader_count != 1 || flow->producer == NO_STEP)
        return NULL;
    return n->steps[flow->producer].op ? &n->steps[flow->producer] : NULL;
}

struct scaling scaling_of(const struct network *n, const struct step *step, size_t most)
{
    const struct scaling none = {0};
    if (!step || node_attribute(step->node, "broadcast"))
        return none;
    bool commutes = op_is(step->op, "Add") || op_is(step->op, "Mul");
    if (!commutes && !op_is(step->op, "Sub") && !op_is(step->op, "Div"))
        return none;
    bool swapped = commutes && n->graph->values[step->inputs[0]].tensor.data;
    const struct tensor *operand = &n->graph->values[step->inputs[!swapped]].tensor;
    if (!operand->data || operand->type != DTYPE_FLOAT32)
        return none;
    size_t count = shape_elements(&operand->shape);
    bool fits = count > 0 && count <= most && !n->graph->values[step->inputs[swapped]].tensor.data;
    for (size_t i = 0; fits && i < count; i++) {
        /* In the weights, any other number would turn an infinity into NaN. */
        float number = ((const float *)operand->data)[i];
        fits = op_is(step->op, "Div") ? isnormal(number) : isfinite(number);
    }
    return fits ? (struct scaling){step, operand, step->inputs[swapped]} : none;
}

struct scaling scalar_scaling_of(const struct network *n, const struct step *step)
{
    struct scaling scaling = scaling_of(n, step, 1);
    return scaling.operand && scaling.operand->shape.rank <= 1 ? scaling : (struct scaling){0};
}

static float number_of(const struct scaling *s, size_t channel)
{
    return ((const float *)s->operand->data)[channel % shape_elements(&s->operand->shape)];
}

float scaling_factor(const struct scaling *s, size_t channel)
{
    const struct op *op = s->step->op;
    return op_is(op, "Mul")   ? number_of(s, channel)
           : op_is(op, "Div") ? 1 / number_of(s, channel)
                              : 1;
}

float scaling_addend(const struct scaling *s, size_t channel)
{
    const struct op *op = s->step->op;
    return op_is(op, "Add") ? number_of(s, channel) : op_is(op, "Sub") ? -number_of(s, channel) : 0;
}
