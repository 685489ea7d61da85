#include "model/frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For one line, [T,C], [T,1,C] and [1,T,C] are all laid out alike. */
int frames_raw(const struct network *network, const struct model_spec *spec, struct runner *runner,
               float *line, int columns, const struct likely_classes *likely, struct frames *out,
               struct error *e)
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
    if (runner_run_likely(runner, network, inputs, outputs, likely, e) < 0)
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
static struct class_fate fate_of(const struct model *model, int source)
{
    struct class_fate fate = model->subset.fates
                                 ? model->subset.fates[source]
                                 : (struct class_fate){source, 1, model->labels->code[source]};
    if (fate.code == UNKNOWN_CODE)
        fate.share = 0;
    return fate;
}

static void take(struct tally *tally, struct class_fate fate, float probability)
{
    const float kept = fate.share * probability, lost = probability - kept;
    const bool is_full = tally->frame.count == LATTICE_LIKELY;
    if (kept > (is_full ? tally->chances[LATTICE_LIKELY - 1].probability : 0))
        list(tally, (struct chance){fate.label, kept + unlist(tally, fate.label)}, LATTICE_LIKELY);
    tally->frame.unknown += lost;
    if (lost > tally->stranger) {
        tally->stranger = lost;
        tally->frame.stranger = fate.code;
    }
}

static void take_wanted(struct tally *tally, struct chance chance, int most)
{
    bool is_new = chance.probability >
                  (tally->frame.count == most ? tally->chances[most - 1].probability : 0);
    for (int i = 0; is_new && i < tally->frame.count; i++)
        is_new = tally->chances[i].label != chance.label;
    if (is_new)
        list(tally, chance, most);
}

/* A line, while its frames come in. */
struct line_notes {
    struct lattice_draft *draft;
    const struct model *model;
    const bool *wanted;
    int classes, blank; /* of the network: how many, and which */
};

/* Counted from the blank. */
static int source_at(const struct line_notes *notes, const uint32_t *classes, size_t index)
{
    const int source = (classes ? (int)classes[index] : (int)index) - notes->blank;
    return source < 0 ? source + notes->classes : source;
}

/* Without `classes`, it has them all. */
static void note(void *context, const uint32_t *classes, const float *probabilities, size_t count)
{
    const struct line_notes *notes = context;
    struct tally tally = {0};
    float blank = 0;
    uint32_t picked[64] = {0}; /* without a branch, which could not be foreseen */
    for (uint32_t i = 0; i < count;) {
        size_t picked_count = 0;
        for (; i < count && picked_count < COUNT_OF(picked); i++) {
            picked[picked_count] = i;
            picked_count +=
                (probabilities[i] >= LATTICE_FLOOR) | (source_at(notes, classes, i) == BLANK);
        }
        for (size_t k = 0; k < picked_count; k++) {
            const int source = source_at(notes, classes, picked[k]);
            if (source == BLANK)
                blank = probabilities[picked[k]];
            else
                take(&tally, fate_of(notes->model, source), probabilities[picked[k]]);
        }
    }
    const int most = tally.frame.count + LATTICE_WANTED;
    for (size_t i = 0; notes->wanted && i < count; i++) {
        const struct class_fate fate = fate_of(notes->model, source_at(notes, classes, i));
        if (fate.share == 1 && fate.label != BLANK && notes->wanted[fate.label])
            take_wanted(&tally, (struct chance){fate.label, probabilities[i]}, most);
    }
    list(&tally, (struct chance){BLANK, blank}, COUNT_OF(tally.chances));
    float rest = 1 - tally.frame.unknown;
    for (int i = 0; i < tally.frame.count; i++)
        rest -= tally.chances[i].probability;
    tally.frame.rest = fmaxf(rest, 0);
    lattice_add(notes->draft, tally.frame, tally.chances);
}

static struct line_notes notes_for(struct lattice_draft *draft, const struct model *model,
                                   const bool *wanted)
{
    const int classes = model->labels->classes + model->subset.left_out;
    return (struct line_notes){draft, model, wanted, classes,
                               model->spec.blank == BLANK_LAST ? classes - 1 : 0};
}

void frames_note(struct lattice_draft *draft, const struct model *model, const float *probabilities,
                 const bool *wanted)
{
    struct line_notes notes = notes_for(draft, model, wanted);
    note(&notes, NULL, probabilities, notes.classes);
}

/* As the network counts them, and the blank first. Returns how many. */
static size_t list_wanted(const struct line_notes *notes, uint32_t *classes)
{
    size_t count = 0;
    classes[count++] = notes->blank;
    for (int label = 1; notes->wanted && label < notes->model->labels->classes; label++) {
        const int *sources = notes->model->subset.sources;
        if (notes->wanted[label])
            classes[count++] = ((sources ? sources[label] : label) + notes->blank) % notes->classes;
    }
    return count;
}

static int note_line(struct line_notes *notes, const struct network *network, struct runner *runner,
                     float *line, int columns, struct error *e)
{
    const struct model *model = notes->model;
    uint32_t *wanted = malloc((notes->wanted ? model->labels->classes : 1) * sizeof *wanted);
    if (!wanted)
        return fail_no_memory(e);
    const struct likely_classes likely = {wanted, list_wanted(notes, wanted), note, notes};
    struct frames frames;
    const int status =
        frames_raw(network, &model->spec, runner, line, columns, &likely, &frames, e);
    free(wanted);
    if (status < 0 || frames.classes == 1) /* a classifier has given them */
        return status;
    if (frames.classes != notes->classes)
        return fail(e, ERR_BAD_MODEL, "it gives %d classes, not %d", frames.classes,
                    notes->classes);
    for (int t = 0; t < frames.count; t++) {
        if (model->needs_softmax)
            network_softmax(network, frames_at(&frames, t), frames.classes);
        frames_note(notes->draft, model, frames_at(&frames, t), notes->wanted);
    }
    return 0;
}

struct lattice *model_run(const struct model *model, struct runner *runner, float *line,
                          int columns, struct lattice_options options, struct error *e)
{
    struct lattice_draft draft = {0};
    struct line_notes notes = notes_for(&draft, model, options.wanted);
    const struct network *network =
        shared_form(model->shared, options.is_plain ? FORM_FLOATS : FORM_FAST, e);
    if (network && note_line(&notes, network, runner, line, columns, e) == 0) {
        struct lattice *lattice = lattice_finish(&draft, e);
        if (lattice && !options.is_plain)
            pairs_weigh(model->shared->pairs, model->labels, lattice);
        return lattice;
    }
    lattice_abandon(&draft);
    (void)fail_in(e, "model '%s' at %d columns", model->name, columns);
    return NULL;
}
