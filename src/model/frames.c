#include "model/frames.h"

#include <math.h>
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
                           .values = output.data};
    if (graph->output_count == 1)
        return 0;
    bool is_count = (length->type == DTYPE_INT32 || length->type == DTYPE_INT64) &&
                    shape_elements(&length->shape) == 1;
    if (!is_count || tensor_integer(length, 0) < 1)
        return fail(e, ERR_BAD_MODEL, "the second output must be the count of frames");
    out->count = (int)MIN(out->count, tensor_integer(length, 0));
    return 0;
}

/* One frame, while the network's classes come in. */
struct tally {
    struct lattice_frame frame;
    struct chance chances[LATTICE_LIKELY + LATTICE_WANTED + 1];
    float stranger; /* its probability */
};

/* Keeps them in order, and no more than `most`. */
static void list(struct tally *tally, struct chance chance, int most)
{
    struct chance *chances = tally->chances;
    int at = tally->frame.count;
    if (at < most)
        tally->frame.count++;
    else if (chance.probability <= chances[--at].probability)
        return;
    for (; at > 0 && chances[at - 1].probability < chance.probability; at--)
        chances[at] = chances[at - 1];
    chances[at] = chance;
}

/* Takes a class off the list, and gives what it had. */
static float unlist(struct tally *tally, int label)
{
    for (int at = 0; at < tally->frame.count; at++) {
        struct chance *chance = &tally->chances[at];
        const float had = chance->probability;
        if (chance->label == label) {
            memmove(chance, chance + 1, (--tally->frame.count - at) * sizeof *chance);
            return had;
        }
    }
    return 0;
}

/* `source` is a class of the network. */
static void take(struct tally *tally, const struct model *model, int source, float probability)
{
    struct class_fate fate = model->subset.fates
                                 ? model->subset.fates[source]
                                 : (struct class_fate){source, 1, model->labels->code[source]};
    if (fate.code == UNKNOWN_CODE)
        fate.share = 0;
    const float kept = fate.share * probability, lost = probability - kept;
    if (kept > 0)
        list(tally, (struct chance){fate.label, kept + unlist(tally, fate.label)}, LATTICE_LIKELY);
    tally->frame.unknown += lost;
    if (lost > tally->stranger) {
        tally->stranger = lost;
        tally->frame.stranger = fate.code;
    }
}

enum { BLOCK = 32 };

/* It has no branch, so that the compiler turns it into vectors. */
static bool reaches_floor(const float block[BLOCK])
{
    int any = 0;
    for (int i = 0; i < BLOCK; i++)
        any |= -(block[i] >= LATTICE_FLOOR);
    return any;
}

static void take_likely(struct tally *tally, const struct model *model, const float *probabilities)
{
    const int classes = model->labels->classes + model->subset.left_out;
    for (int start = 1; start < classes; start += BLOCK) {
        if (start + BLOCK <= classes && !reaches_floor(probabilities + start))
            continue;
        for (int i = start; i < MIN(start + BLOCK, classes); i++)
            if (probabilities[i] >= LATTICE_FLOOR)
                take(tally, model, i, probabilities[i]);
    }
}

static void take_wanted(struct tally *tally, const struct model *model, const float *probabilities,
                        const bool *wanted)
{
    const int likely = tally->frame.count, most = likely + LATTICE_WANTED;
    const bool *end = wanted + model->labels->classes;
    for (const bool *at = wanted + 1; (at = memchr(at, true, end - at)); at++) {
        const int label = (int)(at - wanted);
        const float chance =
            probabilities[model->subset.sources ? model->subset.sources[label] : label];
        bool is_new =
            chance > (tally->frame.count == most ? tally->chances[most - 1].probability : 0);
        for (int i = 0; is_new && i < tally->frame.count; i++)
            is_new = tally->chances[i].label != label;
        if (is_new && model->labels->code[label] != UNKNOWN_CODE)
            list(tally, (struct chance){label, chance}, most);
    }
}

void frames_note(struct lattice_draft *draft, const struct model *model, const float *probabilities,
                 const bool *wanted)
{
    struct tally tally = {0};
    if (probabilities[BLANK] <= 1 - LATTICE_FLOOR)
        take_likely(&tally, model, probabilities);
    if (wanted)
        take_wanted(&tally, model, probabilities, wanted);
    list(&tally, (struct chance){BLANK, probabilities[BLANK]}, COUNT_OF(tally.chances));
    float rest = 1 - tally.frame.unknown;
    for (int i = 0; i < tally.frame.count; i++)
        rest -= tally.chances[i].probability;
    tally.frame.rest = fmaxf(rest, 0);
    lattice_add(draft, tally.frame, tally.chances);
}

struct lattice *model_run(const struct model *model, struct runner *runner, float *line,
                          int columns, struct lattice_options options, struct error *e)
{
    const int classes = model->labels->classes + model->subset.left_out;
    struct frames frames;
    runner_keep_to_floats(runner, options.floats_only);
    runner_drop_unlikely(runner, !options.wanted);
    if (frames_raw(model->network, &model->spec, runner, line, columns, &frames, e) < 0) {
        (void)fail_in(e, "model '%s' at %d columns", model->name, columns);
        return NULL;
    }
    if (frames.classes != classes) {
        (void)fail(e, ERR_BAD_MODEL, "model '%s' gives %d classes at %d columns, not %d",
                   model->name, frames.classes, columns, classes);
        return NULL;
    }
    struct lattice_draft draft = {0};
    for (int t = 0; t < frames.count; t++) {
        float *frame = frames_at(&frames, t);
        if (model->needs_softmax)
            network_softmax(model->network, frame, classes);
        if (model->spec.blank == BLANK_LAST) {
            const float blank = frame[classes - 1];
            memmove(frame + 1, frame, (classes - 1) * sizeof *frame);
            frame[BLANK] = blank;
        }
        frames_note(&draft, model, frame, options.wanted);
    }
    return lattice_finish(&draft, e);
}
