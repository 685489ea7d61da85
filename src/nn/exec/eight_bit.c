/* Decides which convolutions run in 8 bits, and which values between them are bytes. Those may pass
 * through carriers: a Concat, a Resize or an Add, whose inputs and result are bytes together or not
 * at all. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "nn/exec/neighbours.h"
#include "nn/ops/add_bytes.h"
#include "nn/ops/arguments.h"
#include "nn/ops/conv_bytes.h"

/* Followed by the value's name; the text is "LOW HIGH", in whole millionths. */
#define RANGE_KEY "cnocrd.range."
#define MILLION 1e6F

static bool parse_range(const char *text, struct float_range *out)
{
    char *end;
    out->low = (float)strtoll(text, &end, 10) / MILLION;
    out->high = (float)strtoll(end, &end, 10) / MILLION;
    return !*end && out->low <= 0 && out->high > 0;
}

int count_ranges(const struct graph *graph, struct error *e)
{
    int count = 0;
    for (const struct property *p = graph->metadata; p; p = p->next) {
        if (strncmp(p->key, RANGE_KEY, strlen(RANGE_KEY)) != 0)
            continue;
        if (!parse_range(p->text, &(struct float_range){0}))
            return fail(e, ERR_BAD_MODEL, "%s must be two whole numbers around 0, not '%s'", p->key,
                        p->text);
        count++;
    }
    return count;
}

static bool find_range(const struct step *step, const struct graph *graph, struct float_range *out)
{
    char key[256];
    int length =
        snprintf(key, sizeof key, RANGE_KEY "%s", graph->values[step->node->inputs[0]].name);
    const char *text = (size_t)length < sizeof key ? graph_metadata(graph, key) : NULL;
    return text && parse_range(text, out);
}

static int adopt_convolution(struct network *n, struct step *step, struct error *e)
{
    const struct affine *before = &step->fusion.before;
    struct float_range range;
    if (!op_is(step->op, "Conv") || !find_range(step, n->graph, &range) ||
        !conv_bytes_adopt(step, range.low))
        return 0;
    struct step_bytes *b = step->bytes = pool_alloc(&n->pool, 1, sizeof *b);
    if (!b)
        return fail_no_memory(e);
    b->scale = byte_scale_of(n->bytes, range.low, range.high);
    b->in.scale = (before->scale ? before->scale[0] : 1) / b->scale.unit;
    b->in.shift = (before->scale ? before->shift[0] : 0) / b->scale.unit + b->scale.zero;
    return 0;
}

static bool is_byte_conv(const struct step *step)
{
    return op_is(step->op, "ByteConv");
}

static bool can_give(const struct step *step)
{
    return is_byte_conv(step) && step->fusion.channels % BYTE_RESULT_UNIT == 0 &&
           !step->fusion.activation.curve;
}

/* A value that could be bytes which count from 0. */
struct byte_value {
    size_t channels; /* 0 once it is known that it cannot */
    bool is_mixed;   /* its channels have different units */
    float unit;      /* the finest that any reader asks for */
    float *units;    /* of each channel */
};

/* The inputs that a step would carry: none if it cannot. */
static size_t carried_inputs(const struct step *step)
{
    if (op_is(step->op, "Resize"))
        return strcmp(attribute_string(step, "mode", "nearest"), "nearest") == 0;
    const bool carries = step->op->joins ? attribute_int(step, "axis", 1) == 1
                                         : op_is(step->op, "Add") && !step->node->attribute_count;
    return carries ? step->input_count : 0;
}

static struct byte_value candidate_of(const struct step *step, const struct byte_value *values)
{
    struct byte_value own = {.is_mixed = step->op->joins, .unit = INFINITY};
    if (can_give(step) && step->fusion.after.low == 0)
        own.channels = step->fusion.channels;
    for (size_t i = 0; i < carried_inputs(step); i++) {
        const struct byte_value *in = step_has_input(step, i) ? &values[step->inputs[i]] : NULL;
        if (!in ||
            (op_is(step->op, "Add") && (in->is_mixed || (i && in->channels != own.channels))))
            return (struct byte_value){0};
        own.channels = in->channels + (step->op->joins ? own.channels : 0);
        own.is_mixed |= in->is_mixed;
    }
    return own.channels <= BYTE_MAX_DEPTH ? own : (struct byte_value){0};
}

/* Rules out the values of a step that cannot have them as bytes. Returns whether there were any. */
static bool rule_out(const struct step *step, struct byte_value *values)
{
    struct byte_value *out = step->outputs[0] == NO_VALUE ? NULL : &values[step->outputs[0]];
    size_t accepted = out && out->channels ? carried_inputs(step) : 0;
    bool changed = false;
    for (size_t i = 0; i < accepted; i++) {
        if (!values[step->inputs[i]].channels) {
            out->channels = accepted = 0;
            changed = true;
        }
    }
    float unit = accepted ? out->unit : 0;
    if (is_byte_conv(step) && !step->fusion.before.scale && step->bytes->scale.zero == 0 &&
        step->fusion.input_channels == values[step->inputs[0]].channels) {
        accepted = 1;
        unit = step->bytes->scale.unit;
    }
    for (size_t i = 0; i < step->input_count; i++) {
        struct byte_value *in = step_has_input(step, i) ? &values[step->inputs[i]] : NULL;
        if (in && i < accepted) {
            in->unit = fminf(in->unit, unit);
        } else if (in && in->channels) {
            in->channels = 0;
            changed = true;
        }
    }
    return changed;
}

static void find_candidates(const struct network *n, struct byte_value *values)
{
    for (const struct step *step = n->steps; step < n->steps + n->step_count; step++)
        if (step->outputs[0] != NO_VALUE)
            values[step->outputs[0]] = candidate_of(step, values);
    for (size_t i = 0; i < n->graph->output_count; i++)
        values[n->graph->outputs[i]].channels = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = n->step_count; i-- > 0;)
            changed |= rule_out(&n->steps[i], values);
    }
}

static int take_bytes(struct network *n, struct step *step, const struct byte_value *in)
{
    float *factors = pool_alloc(&n->pool, in->channels, sizeof *factors);
    for (size_t c = 0; factors && c < in->channels; c++)
        factors[c] = in->units[c] / step->bytes->scale.unit;
    step->bytes->factors = factors;
    return factors ? 0 : -1;
}

static int give_bytes(struct network *n, struct step *step, struct byte_value *values)
{
    struct byte_value *own = &values[step->outputs[0]];
    float *units = own->units = pool_alloc(&n->pool, own->channels, sizeof *units);
    if (!units)
        return -1;
    if (!is_byte_conv(step) && !op_is(step->op, "Add")) {
        for (size_t i = 0; i < carried_inputs(step); units += values[step->inputs[i++]].channels)
            memcpy(units, values[step->inputs[i]].units,
                   values[step->inputs[i]].channels * sizeof *units);
        return 0;
    }
    for (size_t c = 0; c < own->channels; c++)
        units[c] = own->unit;
    if (is_byte_conv(step)) {
        step->bytes->gives = true;
        step->bytes->out = (struct rounding_rule){1 / own->unit, 0};
        return 0;
    }
    const float factors[] = {values[step->inputs[0]].units[0] / own->unit,
                             values[step->inputs[1]].units[0] / own->unit};
    const struct step_bytes bytes = {.factors = pool_copy(&n->pool, factors, sizeof factors),
                                     .top = n->bytes->top};
    step->op = &op_add_bytes;
    step->bytes = pool_copy(&n->pool, &bytes, sizeof bytes);
    return bytes.factors && step->bytes ? 0 : -1;
}

static int link_step(struct network *n, struct step *step, struct byte_value *values)
{
    if (is_byte_conv(step) && values[step->inputs[0]].channels &&
        take_bytes(n, step, &values[step->inputs[0]]) < 0)
        return -1;
    if (step->outputs[0] != NO_VALUE && values[step->outputs[0]].channels)
        return give_bytes(n, step, values);
    /* For a single reader, any value can be rounded as that would do it. */
    const struct step *next = can_give(step) ? sole_reader(n, step->outputs[0]) : NULL;
    if (next && is_byte_conv(next)) {
        step->bytes->gives = true;
        step->bytes->out = next->bytes->in;
    }
    return 0;
}

int choose_bytes(struct network *n, struct error *e)
{
    struct step *end = n->steps + n->step_count;
    for (struct step *step = n->steps; step < end; step++)
        if (adopt_convolution(n, step, e) < 0)
            return -1;
    struct byte_value *values = calloc(n->graph->value_count + 1, sizeof *values);
    if (!values)
        return fail_no_memory(e);
    find_candidates(n, values);
    int status = 0;
    for (struct step *step = n->steps; status == 0 && step < end; step++)
        status = link_step(n, step, values);
    free(values);
    return status < 0 ? fail_no_memory(e) : 0;
}

const struct rounding_rule *input_rounding(const struct network *n)
{
    const struct step *reader = sole_reader(n, n->graph->inputs[0]);
    return reader && is_byte_conv(reader) ? &reader->bytes->in : NULL;
}
