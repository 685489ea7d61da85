#include "nn/ops/arguments.h"

#include <inttypes.h>
#include <string.h>

int64_t attribute_int(const struct step *step, const char *name, int64_t absent)
{
    const struct attribute *attribute = node_attribute(step->node, name);
    return attribute ? attribute->i : absent;
}

float attribute_float(const struct step *step, const char *name, float absent)
{
    const struct attribute *attribute = node_attribute(step->node, name);
    return attribute ? attribute->f : absent;
}

const char *attribute_string(const struct step *step, const char *name, const char *absent)
{
    const struct attribute *attribute = node_attribute(step->node, name);
    return attribute ? attribute->s : absent;
}

void *step_new_state(struct step *step, const struct loader *loader, size_t size, struct error *e)
{
    step->state = pool_alloc(loader->pool, 1, size);
    if (!step->state)
        (void)fail_no_memory(e);
    return step->state;
}

bool step_has_input(const struct step *step, size_t input)
{
    return input < step->input_count && step->inputs[input] != NO_VALUE;
}

const struct tensor *step_constant(const struct step *step, const struct loader *loader,
                                   size_t input)
{
    if (!step_has_input(step, input))
        return NULL;
    const struct tensor *tensor = &loader->graph->values[step->inputs[input]].tensor;
    return tensor->data ? tensor : NULL;
}

int step_weight(const struct step *step, const struct loader *loader, size_t input,
                struct shape shape, const float **data, struct error *e)
{
    const struct tensor *weight = step_constant(step, loader, input);
    *data = weight ? weight->data : NULL;
    if (!weight || shape_equal(&weight->shape, &shape))
        return 0;
    return fail(e, ERR_BAD_MODEL, "input %zu has the shape %s, need %s", input,
                shape_text(&weight->shape).text, shape_text(&shape).text);
}

int task_integers(const struct task *task, size_t input, const char *attribute,
                  struct integers *out, struct error *e)
{
    const struct attribute *listed = node_attribute(task->step->node, attribute);
    const struct view *view = input < task->input_count ? &task->in[input] : NULL;
    if (view && view->type == DTYPE_NONE)
        view = NULL;
    size_t count = view ? shape_elements(&view->shape) : listed ? listed->count : 0;
    if (count > COUNT_OF(out->at) || (view && view->shape.rank > 1))
        return fail(e, ERR_BAD_TENSOR, "%s must be a list of at most %zu integers", attribute,
                    COUNT_OF(out->at));
    *out = (struct integers){.given = view || listed, .count = (int)count};
    for (ptrdiff_t i = 0; i < out->count; i++) {
        if (view)
            out->at[i] = view_integer(view, i * view->stride[0]);
        else if (listed)
            out->at[i] = listed->ints[i];
    }
    return 0;
}

int resolve_axis(int64_t axis, int rank, struct error *e)
{
    if (axis < -rank || axis >= rank)
        return fail(e, ERR_BAD_TENSOR, "rank %d has no axis %" PRId64, rank, axis);
    return (int)(axis < 0 ? axis + rank : axis);
}

int resolve_axes(struct integers *axes, int rank, struct error *e)
{
    int set = 0;
    for (int i = 0; i < axes->count; i++) {
        int axis = resolve_axis(axes->at[i], rank, e);
        if (axis < 0)
            return -1;
        if (set & 1 << axis)
            return fail(e, ERR_BAD_TENSOR, "axis %d is named twice", axis);
        set |= 1 << axis;
        axes->at[i] = axis;
    }
    return set;
}

int shape_of_integers(const struct integers *dims, struct shape *out, struct error *e)
{
    if (dims->count > MAX_RANK)
        return fail(e, ERR_UNSUPPORTED_MODEL, "rank %d is past the limit of %d", dims->count,
                    MAX_RANK);
    out->rank = dims->count;
    memcpy(out->dim, dims->at, sizeof out->dim);
    return 0;
}

int expect_rank(const struct view *view, int lowest, int highest, struct error *e)
{
    int rank = view->shape.rank;
    if (rank >= lowest && rank <= highest)
        return 0;
    if (lowest == highest)
        return fail(e, ERR_BAD_TENSOR, "input has rank %d, need %d", rank, lowest);
    return fail(e, ERR_BAD_TENSOR, "input has rank %d, need %d to %d", rank, lowest, highest);
}
