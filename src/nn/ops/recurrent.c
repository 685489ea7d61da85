#include "nn/ops/recurrent.h"

#include <string.h>
#include <strings.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static int check_activations(const struct step *step, const struct recurrent *rnn, struct error *e)
{
    const struct attribute *names = node_attribute(step->node, "activations");
    size_t each = rnn->gate_count - 1;
    bool usual = !names || names->count == each * rnn->direction_count;
    for (size_t i = 0; names && usual && i < names->count; i++)
        usual = strcasecmp(names->strings[i], i % each == 0 ? "Sigmoid" : "Tanh") == 0;
    if (!usual)
        return fail(e, ERR_UNSUPPORTED_MODEL, "only the default activations are supported");
    if (attribute_int(step, "input_forget", 0))
        return fail(e, ERR_UNSUPPORTED_MODEL, "input_forget is not supported");
    return 0;
}

static int recurrent_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    struct recurrent *rnn = step_new_state(step, loader, sizeof *rnn, e);
    if (!rnn)
        return -1;
    const char *direction = attribute_string(step, "direction", "forward");
    rnn->direction_count = strcmp(direction, "bidirectional") == 0 ? 2 : 1;
    rnn->directions[0].backward = strcmp(direction, "reverse") == 0;
    rnn->directions[1].backward = true;
    if (rnn->direction_count == 1 && !rnn->directions[0].backward &&
        strcmp(direction, "forward") != 0)
        return fail(e, ERR_BAD_MODEL, "direction '%s' is unknown", direction);
    rnn->gate_count = op_is(step->op, "GRU") ? GRU_GATES : LSTM_GATES;
    rnn->linear_before_reset = attribute_int(step, "linear_before_reset", 0);
    rnn->batch_first = attribute_int(step, "layout", 0);

    const struct shape *w = &step_constant(step, loader, RNN_W)->shape;
    const struct shape *r = &step_constant(step, loader, RNN_R)->shape;
    if (w->rank != 3 || r->rank != 3 || shape_elements(w) == 0 || shape_elements(r) == 0 ||
        attribute_int(step, "hidden_size", r->dim[2]) != r->dim[2])
        return fail(e, ERR_BAD_MODEL, "weights of shapes %s and %s do not fit hidden_size",
                    shape_text(w).text, shape_text(r).text);
    rnn->hidden = r->dim[2];
    return check_activations(step, rnn, e);
}

/* Packs `columns` rows of `depth` weights each. */
static int pack_rows(struct gate_weights *w, const float *rows, size_t depth, size_t columns,
                     const struct byte_kernels *bytes, const struct loader *loader, struct error *e)
{
    w->floats = matrix_layout(depth, columns, loader->kernels->panel);
    if (!bytes || depth % BYTE_GROUP || depth > BYTE_MAX_DEPTH) {
        w->floats.data = pool_alloc(loader->pool, matrix_floats(&w->floats), sizeof(float));
        if (!w->floats.data)
            return fail_no_memory(e);
        matrix_fill(&w->floats, rows, 1, depth, 1);
        return 0;
    }
    w->bytes = byte_matrix_layout(depth, columns, bytes);
    if (byte_matrix_alloc(&w->bytes, loader->pool) < 0)
        return fail_no_memory(e);
    for (size_t n = 0; n < columns; n++)
        byte_matrix_set_column(&w->bytes, n, rows + n * depth);
    return 0;
}

static int pack_direction(const struct step *step, size_t index, const float *r, const float *b,
                          const float *peepholes, const struct loader *loader, struct error *e)
{
    struct recurrent *rnn = step->state;
    struct direction *d = &rnn->directions[index];
    size_t hidden = rnn->hidden, all = rnn->gate_count * hidden;
    size_t plain = rnn->gate_count == GRU_GATES ? all - hidden : all;
    r += index * all * hidden;
    /* A state stays between -1 and 1, unless it is given. */
    const struct byte_kernels *bytes = step_has_input(step, RNN_INITIAL_H) ? NULL : rnn->bytes;
    if (pack_rows(&d->gates, r, hidden, plain, bytes, loader, e) < 0 ||
        pack_rows(&d->candidate, r + plain * hidden, hidden, all - plain, bytes, loader, e) < 0)
        return -1;
    float *candidate_bias = pool_alloc(loader->pool, hidden, sizeof *candidate_bias);
    if (peepholes)
        d->peepholes =
            pool_copy(loader->pool, peepholes + index * 3 * hidden, 3 * hidden * sizeof *b);
    if (!candidate_bias || (peepholes && !d->peepholes))
        return fail_no_memory(e);
    d->candidate_bias = candidate_bias;
    for (size_t i = 0; b && i < all; i++) {
        const float *input_bias = b + index * 2 * all, *hidden_bias = input_bias + all;
        rnn->input_bias[index * all + i] = input_bias[i] + (i < plain ? hidden_bias[i] : 0);
        if (i >= plain)
            candidate_bias[i - plain] = hidden_bias[i];
    }
    return 0;
}

static int recurrent_pack(struct step *step, const struct loader *loader, struct error *e)
{
    struct recurrent *rnn = step->state;
    int64_t count = (int64_t)rnn->direction_count, hidden = (int64_t)rnn->hidden;
    int64_t all = (int64_t)rnn->gate_count * hidden;
    int64_t inputs = step_constant(step, loader, RNN_W)->shape.dim[2];
    const float *w, *r, *b, *p;
    rnn->bytes = loader->eight_bit ? loader->bytes : NULL;
    if (step_weight(step, loader, RNN_W, (struct shape){3, {count, all, inputs}}, &w, e) < 0 ||
        step_weight(step, loader, RNN_R, (struct shape){3, {count, all, hidden}}, &r, e) < 0 ||
        step_weight(step, loader, RNN_B, (struct shape){2, {count, 2 * all}}, &b, e) < 0 ||
        step_weight(step, loader, RNN_PEEPHOLES, (struct shape){2, {count, 3 * hidden}}, &p, e) <
            0 ||
        pack_rows(&rnn->input_weights, w, inputs, count * all, rnn->bytes, loader, e) < 0)
        return -1;
    rnn->input_bias = pool_alloc(loader->pool, count * all, sizeof *rnn->input_bias);
    if (!rnn->input_bias)
        return fail_no_memory(e);
    for (size_t index = 0; index < rnn->direction_count; index++)
        if (pack_direction(step, index, r, b, p, loader, e) < 0)
            return -1;
    return 0;
}

static int expect_shape(const struct task *t, size_t input, struct shape shape, struct error *e)
{
    if (input >= t->input_count || !t->in[input].type || shape_equal(&t->in[input].shape, &shape))
        return 0;
    return fail(e, ERR_BAD_TENSOR, "input %zu has the shape %s, need %s", input,
                shape_text(&t->in[input].shape).text, shape_text(&shape).text);
}

static int recurrent_infer(struct task *t, struct error *e)
{
    const struct recurrent *rnn = t->step->state;
    if (expect_rank(t->in, 3, 3, e) < 0)
        return -1;
    struct shape x = t->in->shape;
    int64_t frames = x.dim[rnn->batch_first], batch = x.dim[!rnn->batch_first];
    int64_t count = (int64_t)rnn->direction_count, hidden = (int64_t)rnn->hidden;
    struct shape state = {3, {count, batch, hidden}}, y = {4, {frames, count, batch, hidden}};
    if (rnn->batch_first) {
        state = (struct shape){3, {batch, count, hidden}};
        y = (struct shape){4, {batch, frames, count, hidden}};
    }
    x.dim[2] = (int64_t)rnn->input_weights.floats.depth;
    if (expect_shape(t, RNN_X, x, e) < 0 || expect_shape(t, RNN_INITIAL_H, state, e) < 0 ||
        expect_shape(t, RNN_INITIAL_C, state, e) < 0 ||
        expect_shape(t, RNN_LENGTHS, (struct shape){1, {batch}}, e) < 0)
        return -1;
    for (int64_t item = 0; t->in[RNN_LENGTHS].type && item < batch; item++)
        if (recurrent_length(t, item) < 1 || recurrent_length(t, item) > frames)
            return fail(e, ERR_BAD_TENSOR, "a sequence length is outside 1 to %zu", (size_t)frames);
    for (size_t i = 0; i < t->output_count; i++)
        t->out[i].shape = i == RNN_Y ? y : state;

    size_t products = frames * batch * rnn->input_weights.floats.columns;
    t->scratch_floats = products + recurrent_cell_floats(rnn);
    if (rnn->bytes)
        t->scratch_floats += (RNN_BYTE_ROWS * x.dim[2] + BYTE_SLACK) / sizeof(float);
    t->flops = 2.0 * (double)products * (double)(x.dim[2] + hidden);
    return 0;
}

#define RECURRENT_ATTRIBUTES "activations:S direction:s hidden_size:i layout:i"
#define ROW(op, own_attributes, most_inputs, states)                                    \
    {                                                                                   \
        .name = (op), .notes = "Default activations; no clip.",                         \
        .attributes = RECURRENT_ATTRIBUTES own_attributes, .min_inputs = 3,             \
        .max_inputs = (most_inputs), .extra_outputs = (states),                         \
        .weights = INPUT(RNN_W) | INPUT(RNN_R) | INPUT(RNN_B) | INPUT(RNN_PEEPHOLES),   \
        .indices = INPUT(RNN_LENGTHS), .reads = LAYOUT_DENSE, .writes = LAYOUT_DENSE,   \
        .prepare = recurrent_prepare, .pack = recurrent_pack, .infer = recurrent_infer, \
        .run = recurrent_run                                                            \
    }

const struct op recurrent_ops[] = {
    ROW("GRU", " linear_before_reset:i output_sequence:i", 6, 1),
    ROW("LSTM", " input_forget:i output_sequence:i", 8, 2),
    {0},
};
