/* GRU and LSTM. recurrent.c checks and packs them, recurrent_run.c runs them. */
#pragma once

#include "nn/ops/op.h"

enum { RNN_X, RNN_W, RNN_R, RNN_B, RNN_LENGTHS, RNN_INITIAL_H, RNN_INITIAL_C, RNN_PEEPHOLES };
enum { RNN_Y, RNN_LAST_H, RNN_LAST_C };
enum { RNN_BYTE_ROWS = 64 }; /* frames that are rounded together */
enum { GRU_GATES = 3, LSTM_GATES = 4 };

/* Only one of the two has data. */
struct gate_weights {
    struct matrix floats;
    struct byte_matrix bytes;
};

struct direction {
    bool backward;
    /* What the hidden state is multiplied by. A GRU has its last gate apart, in `candidate`. */
    struct gate_weights gates, candidate;
    const float *candidate_bias;
    const float *peepholes; /* or NULL */
};

/* The state of a step. */
struct recurrent {
    size_t gate_count, hidden, direction_count;
    bool linear_before_reset, batch_first;
    /* The input's share of every gate of both directions is one product. */
    struct gate_weights input_weights;
    float *input_bias;
    const struct byte_kernels *bytes; /* if the model allows 8 bits */
    struct direction directions[2];
};

/* How many frames of an item count. */
int64_t recurrent_length(const struct task *task, int64_t item);
/* Floats of scratch beyond the input product. */
size_t recurrent_cell_floats(const struct recurrent *rnn);
void recurrent_run(const struct task *task);
