#include "model/frames.h"

#include <string.h>

/* For one line, [T,C], [T,1,C] and [1,T,C] are all laid out alike. */
int frames_raw(const struct network *network, const struct model_spec *spec, struct runner *runner,
               float *line, int columns, struct frames *out, struct error *e)
{
    /* CnOCR 2 takes each line's width as well, and gives its count of frames. */
    const struct graph *graph = network_graph(network);
    const enum dtype width_type = graph->values[graph->inputs[graph->input_count - 1]].tensor.type;
    int32_t width32 = columns;
    int64_t width64 = columns;
    const struct tensor inputs[FRAMES_MAX_TENSORS] = {
        {DTYPE_FLOAT32, {4, {1, spec_channel_count(spec), spec->height, columns}}, line},
        width_type == DTYPE_INT32 ? (struct tensor){DTYPE_INT32, {1, {1}}, &width32}
                                  : (struct tensor){DTYPE_INT64, {1, {1}}, &width64}};
    struct tensor outputs[FRAMES_MAX_TENSORS] = {0};
    if (runner_run(runner, network, inputs, outputs, e) < 0)
        return -1;
    const struct tensor output = outputs[0], *length = &outputs[1];
    const struct shape *shape = &output.shape;
    bool fits = shape->rank == 2 || (shape->rank == 3 && MIN(shape->dim[0], shape->dim[1]) == 1);
    if (output.type != DTYPE_FLOAT32 || !fits || shape_elements(shape) == 0)
        return fail(e, ERR_BAD_MODEL, "the output is %s %s; it must be float32 [frames, classes]",
                    dtype_name(output.type), shape_text(shape).text);
    *out = (struct frames){.count = (int)shape_span(shape, 0, shape->rank - 1),
                           .classes = (int)shape->dim[shape->rank - 1],
                           .probabilities = output.data};
    if (graph->output_count == 1)
        return 0;
    bool is_count = (length->type == DTYPE_INT32 || length->type == DTYPE_INT64) &&
                    shape_elements(&length->shape) == 1;
    if (!is_count || tensor_integer(length, 0) < 1)
        return fail(e, ERR_BAD_MODEL, "the second output must be the count of frames");
    out->count = (int)MIN(out->count, tensor_integer(length, 0));
    return 0;
}

int model_run(const struct model *model, struct runner *runner, float *line, int columns,
              struct frames *out, struct error *e)
{
    const struct subset *subset = &model->subset;
    const int classes = model->labels->classes + subset->left_out;
    if (frames_raw(model->network, &model->spec, runner, line, columns, out, e) < 0)
        return fail_in(e, "model '%s' at %d columns", model->name, columns);
    if (out->classes != classes)
        return fail(e, ERR_BAD_MODEL, "model '%s' gives %d classes at %d columns, not %d",
                    model->name, out->classes, columns, classes);
    out->classes -= subset->left_out;
    out->left_out = subset->left_out;
    for (int t = 0; t < out->count; t++) {
        float *frame = frames_at(out, t);
        if (model->needs_softmax)
            network_softmax(model->network, frame, classes);
        if (model->spec.blank == BLANK_LAST) {
            const float blank = frame[classes - 1];
            memmove(frame + 1, frame, (classes - 1) * sizeof *frame);
            frame[BLANK] = blank;
        }
        if (subset->left_out)
            subset_apply(subset, frame);
    }
    return 0;
}
