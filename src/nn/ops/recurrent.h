/* GRU and LSTM. recurrent.c checks and packs them, recurrent_run.c runs them. */
#pragma once

#include "nn/ops/op.h"

enum { RNN_X, RNN_W, RNN_R, RNN_B, RNN_LENGTHS, RNN_INITIAL_H, RNN_INITIAL_C, RNN_PEEPHOLES };
enum { RNN_Y, RNN_LAST_H, RNN_LAST_C };
enum { RNN_BYTE_ROWS = 64 }; /* frames that are rounded together */
enum { GRU_GATES = 3, LSTM_GATES = 4 };

struct direction {
    bool backward;
    /* What the hidden state is multiplied by. A GRU has its last gate apart, in `candidate`. */
    struct matrix gates, candidate;
    const float *candidate_bias;
    const float *peepholes; /* or NULL */
};

/* The state of a step. */
struct recurrent {
    size_t gate_count, hidden, direction_count;
    bool linear_before_reset, batch_first;
    /* The input's share of every gate of both directions is one product. */
    struct matrix input_weights;
    float *input_bias;
    /* If the model allows it, these hold that matrix's data, in 8 bits; else there are no kernels.
     */
    const struct byte_kernels *bytes;
    struct byte_matrix byte_weights;
    struct direction directions[2];
};

/* How many frames of an item count. */
int64_t recurrent_length(const struct task *task, int64_t item);
/* Floats of scratch beyond the input product. */
size_t recurrent_cell_floats(const struct recurrent *rnn);
void recurrent_run(const struct task *task);
