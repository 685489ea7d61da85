#include <math.h>
#include <string.h>

#include "nn/ops/recurrent.h"

/* One direction of one item, as it goes through the frames. */
struct cell {
    const struct kernels *k;
    const struct recurrent *rnn;
    const struct direction *direction;
    float *h, *c, *gates;
};

/* The last part is for the state as bytes. */
size_t recurrent_cell_floats(const struct recurrent *rnn)
{
    return (2 + LSTM_GATES) * rnn->hidden + divide_up(rnn->hidden + BYTE_SLACK, sizeof(float));
}

int64_t recurrent_length(const struct task *t, int64_t item)
{
    const struct recurrent *rnn = t->step->state;
    const struct view *lengths = &t->in[RNN_LENGTHS];
    if (!lengths->type)
        return t->in->shape.dim[rnn->batch_first];
    return view_integer(lengths, item * lengths->stride[0]);
}

/* y = x w + bias, for a state x. */
static void multiply(const struct cell *cell, float *y, float *x, const struct gate_weights *w,
                     const float *bias)
{
    const struct matrix *m = &w->floats;
    if (m->data) {
        cell->k->gemm(&(struct gemm){1, x, m->depth, .b = m, .bias = bias, .low = -INFINITY, .c = y,
                                     .c_stride = m->columns});
        return;
    }
    const struct byte_kernels *k = cell->rnn->bytes;
    const int zero = k->top / 2; /* whole, so that an empty state is exact */
    const struct byte_scale scale = {1 / (float)zero, (float)zero};
    uint8_t *rounded = (uint8_t *)(cell->gates + LSTM_GATES * m->depth);
    k->quantize(rounded, (struct pixels){x, m->depth}, 1, m->depth,
                (struct rounding_rule){scale.zero, scale.zero});
    k->multiply_row(y, rounded, scale, &w->bytes, bias);
}

/* `input` is the frame's share of the gates: update, reset, candidate. */
static void gru_step(const struct cell *cell, const float *input)
{
    const struct kernels *k = cell->k;
    const struct direction *d = cell->direction;
    size_t n = cell->rnn->hidden;
    float *update = cell->gates, *reset = update + n, *candidate = reset + n;
    multiply(cell, update, cell->h, &d->gates, input);
    k->sigmoid(update, update, 2 * n);
    if (cell->rnn->linear_before_reset) {
        multiply(cell, candidate, cell->h, &d->candidate, d->candidate_bias);
        k->multiply_add(candidate, reset, candidate, input + 2 * n, n);
    } else {
        k->multiply_add(reset, reset, cell->h, NULL, n);
        multiply(cell, candidate, reset, &d->candidate, d->candidate_bias);
        for (size_t i = 0; i < n; i++)
            candidate[i] += input[2 * n + i];
    }
    k->tanh(candidate, candidate, n);
    k->blend(cell->h, candidate, cell->h, update, n);
}

/* The gates are: input, output, forget, candidate. */
static void lstm_step(const struct cell *cell, const float *input)
{
    const struct kernels *k = cell->k;
    const float *peepholes = cell->direction->peepholes;
    size_t n = cell->rnn->hidden;
    float *in = cell->gates, *out = in + n, *forget = out + n, *candidate = forget + n;
    multiply(cell, in, cell->h, &cell->direction->gates, input);
    if (peepholes) {
        k->multiply_add(in, peepholes, cell->c, in, n);
        k->multiply_add(forget, peepholes + 2 * n, cell->c, forget, n);
    }
    k->sigmoid(in, in, n);
    k->sigmoid(forget, forget, n);
    k->tanh(candidate, candidate, n);
    k->multiply_add(candidate, in, candidate, NULL, n);
    k->multiply_add(cell->c, forget, cell->c, candidate, n);
    if (peepholes)
        k->multiply_add(out, peepholes + n, cell->c, out, n);
    k->sigmoid(out, out, n);
    k->tanh(cell->h, cell->c, n);
    k->multiply_add(cell->h, out, cell->h, NULL, n);
}

/* The row of an initial or last state, or NULL if that is left out. */
static float *state_row(const struct recurrent *rnn, const struct view *state, size_t direction,
                        int64_t item)
{
    if (!state->type)
        return NULL;
    return (float *)state->data + direction * state->stride[rnn->batch_first] +
           item * state->stride[!rnn->batch_first];
}

/* Either may be NULL: for nowhere, and for zeros. */
static void copy_row(float *to, const float *from, size_t n)
{
    if (to && from)
        memcpy(to, from, n * sizeof *to);
    else if (to)
        memset(to, 0, n * sizeof *to);
}

static void run_sequence(const struct task *t, const struct cell *cell, const float *products,
                         size_t direction, int64_t item)
{
    const struct recurrent *rnn = cell->rnn;
    const struct view *y = &t->out[RNN_Y];
    bool is_lstm = rnn->gate_count == LSTM_GATES, batch_first = rnn->batch_first;
    int64_t frames = t->in->shape.dim[batch_first], batch = t->in->shape.dim[!batch_first];
    int64_t length = recurrent_length(t, item);
    size_t n = rnn->hidden;

    copy_row(cell->h, state_row(rnn, &t->in[RNN_INITIAL_H], direction, item), n);
    if (is_lstm)
        copy_row(cell->c, state_row(rnn, &t->in[RNN_INITIAL_C], direction, item), n);
    for (int64_t i = 0; i < frames; i++) {
        int64_t frame = cell->direction->backward && i < length ? length - 1 - i : i;
        size_t row = batch_first ? item * frames + frame : frame * batch + item;
        const float *input =
            products + (row * rnn->direction_count + direction) * rnn->gate_count * n;
        if (i < length)
            (is_lstm ? lstm_step : gru_step)(cell, input);
        if (y->type)
            copy_row((float *)y->data + frame * y->stride[batch_first] +
                         direction * y->stride[1 + batch_first] +
                         item * y->stride[batch_first ? 0 : 2],
                     i < length ? cell->h : NULL, n);
    }
    copy_row(state_row(rnn, &t->out[RNN_LAST_H], direction, item), cell->h, n);
    if (is_lstm)
        copy_row(state_row(rnn, &t->out[RNN_LAST_C], direction, item), cell->c, n);
}

static void multiply_inputs(const struct task *t, float *products)
{
    const struct recurrent *rnn = t->step->state;
    const struct matrix *m = &rnn->input_weights.floats;
    const size_t rows = shape_span(&t->in->shape, 0, 2);
    float *x = t->in->data;
    if (m->data) {
        t->kernels->gemm(&(struct gemm){rows, x, m->depth, .b = m, .bias = rnn->input_bias,
                                        .low = -INFINITY, .c = products, .c_stride = m->columns});
        return;
    }
    for (size_t row = 0; row < rows; row += RNN_BYTE_ROWS) {
        const struct byte_product product = byte_product_of_rows(
            rnn->bytes, t->kernels, products + row * m->columns, x + row * m->depth,
            MIN(RNN_BYTE_ROWS, rows - row), &rnn->input_weights.bytes, rnn->input_bias,
            (uint8_t *)(products + rows * m->columns));
        rnn->bytes->multiply(&product);
    }
}

void recurrent_run(const struct task *t)
{
    const struct recurrent *rnn = t->step->state;
    float *products = t->scratch + recurrent_cell_floats(rnn);
    multiply_inputs(t, products);
    for (size_t direction = 0; direction < rnn->direction_count; direction++) {
        struct cell cell = {t->kernels,
                            rnn,
                            &rnn->directions[direction],
                            .h = t->scratch,
                            .c = t->scratch + rnn->hidden,
                            .gates = t->scratch + 2 * rnn->hidden};
        for (int64_t item = 0; item < t->in->shape.dim[!rnn->batch_first]; item++)
            run_sequence(t, &cell, products, direction, item);
    }
}
