/* The inside of a network: its steps, and how values flow between them. */
#pragma once

#include "nn/exec/network.h"
#include "nn/exec/passes.h"
#include "nn/ops/op.h"

enum { NO_STEP = -1 };

struct flow {
    int producer;     /* or NO_STEP */
    int reader_count; /* being an output of the graph counts too */
    int last_reader;  /* the step count for an output of the graph */
    int joiner;       /* the first Concat to read it, or NO_STEP */
};

struct network {
    struct graph *graph;
    const struct kernels *kernels;
    const struct byte_kernels *bytes; /* or NULL */
    unsigned passes;                  /* those that are on */
    bool eight_bit;
    size_t max_bytes;
    size_t step_count;
    struct step *steps; /* while loading, one that is gone has no op */
    struct flow *flows; /* for each value */
    struct pool pool;
};

/* Drops the steps that are gone or that no output needs, and brings the flows up to date. */
void steps_trace(struct network *network);
/* Takes one reader from a value; a constant is freed when it has none left. */
void steps_release(struct network *network, int value);
/* Names the step in an error from loading, and the limit if that is why memory ran out. */
int steps_fail(const struct network *network, const struct step *step, struct error *e);

/* For each value, whether some weight is computed from it. NULL if memory ran out. */
bool *find_weight_sources(const struct graph *graph);
/* Replaces a prepared step, whose inputs are all constants, by its results. */
int fold_step(struct network *network, struct step *step, size_t *budget, struct error *e);
void merge_gates(struct network *network);
int fuse_steps(struct network *network, struct error *e);
/* How many of the graph's values have a range, which allows 8 bits; -1 if one is faulty. */
int count_ranges(const struct graph *graph, struct error *e);
/* Comes between fusing and packing. */
int choose_bytes(struct network *network, struct error *e);
/* How the first input may be rounded before it comes in, or NULL. */
const struct rounding_rule *input_rounding(const struct network *network);
