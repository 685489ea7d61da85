#include "nn/export/emit.h"
#include "nn/export/source.h"
#include "nn/ops/recurrent.h"

/* `input` and `own` hold the frame's and the hidden state's share of each gate. */
static const char frame_text[] =
    "            long frame = BACKWARD ? FRAMES - 1 - i : i;\n"
    "            const float *x = in0 + (frame * FRAME_STEP + item * ITEM_STEP) * INPUTS;\n"
    "            float input[GATES], own[GATES] = {0};\n"
    "            for (long n = 0; n < GATES; n++)\n"
    "                input[n] = input_bias[DIRECTION * GATES + n];\n"
    "            for (long k = 0; k < INPUTS; k++)\n"
    "                add_scaled(input, x[k], input_weights + (k * DIRECTIONS + DIRECTION) * GATES, "
    "GATES);\n"
    "            for (long k = 0; k < H; k++)\n"
    "                add_scaled(own, h[k], gate_weights + k * PLAIN_GATES, PLAIN_GATES);\n";

static const char gru_text[] =
    "            for (long k = 0; k < H; k++) {\n"
    "                float reset = RESET_LAST ? 1 : sigmoid(input[H + k] + own[H + k]);\n"
    "                add_scaled(own + 2 * H, reset * h[k], candidate_weights + k * H, H);\n"
    "            }\n"
    "            for (long n = 0; n < H; n++) {\n"
    "                float reset = RESET_LAST ? sigmoid(input[H + n] + own[H + n]) : 1;\n"
    "                float candidate = tanhf(input[2 * H + n] + reset * (own[2 * H + n] + "
    "candidate_bias[n]));\n"
    "                h[n] = candidate + sigmoid(input[n] + own[n]) * (h[n] - candidate);\n"
    "            }\n";

static const char lstm_text[] =
    "            for (long n = 0; n < H; n++) {\n"
    "                float take = sigmoid(input[n] + own[n] + peepholes[n] * c[n]);\n"
    "                float keep = sigmoid(input[2 * H + n] + own[2 * H + n] + peepholes[2 * H + n] "
    "* c[n]);\n"
    "                c[n] = keep * c[n] + take * tanhf(input[3 * H + n] + own[3 * H + n]);\n"
    "                h[n] = sigmoid(input[H + n] + own[H + n] + peepholes[H + n] * c[n]) * "
    "tanhf(c[n]);\n"
    "            }\n";

static void emit_initial_state(struct buffer *out, const struct task *t, const char *name,
                               size_t input)
{
    buffer_printf(out, "        float %s[H] = {0};\n", name);
    if (t->in[input].type)
        buffer_printf(out,
                      "        for (long n = 0; n < H; n++)\n"
                      "            %s[n] = in%zu[STATE_START + item * STATE_STEP + n];\n",
                      name, input);
}

static void emit_last_state(struct buffer *out, const struct task *t, const char *name,
                            size_t output)
{
    if (t->out[output].type)
        buffer_printf(out,
                      "        for (long n = 0; n < H; n++)\n"
                      "            out%zu[STATE_START + item * STATE_STEP + n] = %s[n];\n",
                      output, name);
}

static void emit_direction(struct buffer *out, const struct task *t, int64_t index)
{
    const struct recurrent *rnn = t->step->state;
    const struct direction *d = &rnn->directions[index];
    const struct view *y = &t->out[RNN_Y];
    bool is_lstm = rnn->gate_count == LSTM_GATES, batch_first = rnn->batch_first;
    int64_t batch = t->in->shape.dim[!batch_first], hidden = (int64_t)rnn->hidden;
    buffer_puts(out, "    {\n");
    SOURCE_SIZES(out, {"DIRECTION", index}, {"BACKWARD", d->backward},
                 {"PLAIN_GATES", d->gates.floats.columns},
                 {"STATE_START", index * hidden * (batch_first ? 1 : batch)},
                 {"STATE_STEP", hidden * (batch_first ? rnn->direction_count : 1)});
    source_matrices(out, "gate_weights", &d->gates.floats, 1);
    if (is_lstm) {
        source_array(out, "peepholes", d->peepholes, 3 * rnn->hidden, 0);
    } else {
        source_matrices(out, "candidate_weights", &d->candidate.floats, 1);
        source_array(out, "candidate_bias", d->candidate_bias, rnn->hidden, 0);
    }

    buffer_puts(out, "    for (long item = 0; item < BATCH; item++) {\n");
    emit_initial_state(out, t, "h", RNN_INITIAL_H);
    if (is_lstm)
        emit_initial_state(out, t, "c", RNN_INITIAL_C);
    buffer_printf(out, "        for (long i = 0; i < FRAMES; i++) {\n%s%s", frame_text,
                  is_lstm ? lstm_text : gru_text);
    if (y->type)
        buffer_printf(
            out,
            "            for (long n = 0; n < H; n++)\n"
            "                out0[frame * %td + item * %td + DIRECTION * %td + n] = h[n];\n",
            y->stride[batch_first], y->stride[batch_first ? 0 : 2], y->stride[1 + batch_first]);
    buffer_puts(out, "        }\n");
    emit_last_state(out, t, "h", RNN_LAST_H);
    if (is_lstm)
        emit_last_state(out, t, "c", RNN_LAST_C);
    buffer_puts(out, "    }\n    }\n");
}

void emit_recurrent(struct buffer *out, const struct task *t)
{
    const struct recurrent *rnn = t->step->state;
    int64_t frames = t->in->shape.dim[rnn->batch_first],
            batch = t->in->shape.dim[!rnn->batch_first];
    SOURCE_SIZES(
        out, {"FRAMES", frames}, {"BATCH", batch}, {"INPUTS", rnn->input_weights.floats.depth},
        {"H", rnn->hidden}, {"GATES", rnn->gate_count * rnn->hidden},
        {"DIRECTIONS", rnn->direction_count}, {"FRAME_STEP", rnn->batch_first ? 1 : batch},
        {"ITEM_STEP", rnn->batch_first ? frames : 1}, {"RESET_LAST", rnn->linear_before_reset});
    source_matrices(out, "input_weights", &rnn->input_weights.floats, 1);
    source_array(out, "input_bias", rnn->input_bias, rnn->input_weights.floats.columns, 0);
    for (size_t index = 0; index < rnn->direction_count; index++)
        emit_direction(out, t, (int64_t)index);
}
