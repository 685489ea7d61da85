/* A graph made ready to run: checked, simplified, its weights packed. It is read-only from then
 * on, so any number of threads may run it, each with a runner of its own (nn/exec/runner.h). */
#pragma once

#include "nn/graph/graph.h"
#include "nn/kernels/isa.h"

/* Whether a model that allows it runs in 8 bits, where the CPU is faster so. */
enum precision { PRECISION_AUTO, PRECISION_FLOAT };
/* Indexed by it, and ended by NULL. */
extern const char *const precision_names[];

/* {0} gives the fastest network. */
struct network_options {
    enum isa isa;
    unsigned disabled_passes;      /* bits of enum pass, in nn/exec/passes.h */
    const struct kernels *kernels; /* if set, in place of the isa's */
    enum precision precision;
    size_t max_bytes; /* for the weights, and for a run; 0 for 2 GiB */
};

/* Takes the graph, also on failure. Call it before other threads exist the first time: without
 * SIMD kernels it loads OpenBLAS, which is configured through the environment. */
struct network *network_new(struct graph *graph, const struct network_options *options,
                            struct error *e);
void network_free(struct network *network);

/* For a graph that takes weights as inputs: before network_new, turns those inputs into constants.
 * `inputs` has a tensor for each input; those that are used up are moved out of it. */
int network_bind_weights(struct graph *graph, struct tensor *inputs, struct error *e);

/* For its inputs, outputs and metadata. */
const struct graph *network_graph(const struct network *network);
/* The memory that its weights take. */
size_t network_bytes(const struct network *network);
/* Whether layers other than a classifier would round their inputs to 8 bits. */
bool network_is_eight_bit(const struct graph *graph, const struct network_options *options);
/* In place, with the network's SIMD kernels. */
void network_softmax(const struct network *network, float *values, size_t count);
