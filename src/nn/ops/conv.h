/* A convolution with the stages fused into it: input scale and Relu, output scale, the epilogue
 * and max-pooling. */
#pragma once

#include "nn/ops/window.h"

/* The state of a Conv step. */
struct conv {
    struct window window;
    size_t inputs, outputs, groups; /* channels, over all groups */
    enum { CONV_DIRECT, CONV_DEPTHWISE, CONV_WINOGRAD } method;
    /* With the output scale folded in. CONV_DIRECT has one for each group, whose rows go through
     * the window's columns, then its rows, then the channels. CONV_DEPTHWISE has one in all. */
    struct matrix *weights;
    float *bias;
};

/* How the units of work along an axis are cut into blocks. Scratch has to serve any strip, so it
 * is sized for the `most`. */
struct conv_blocks {
    size_t size, most;
};

/* A block may be half as large again as is `best`, since a short last one would stream all the
 * weights for little. */
static inline struct conv_blocks conv_cut(size_t units, size_t best)
{
    size_t most = best + best / 2, count = MAX(divide_up(units, most), units / best);
    return (struct conv_blocks){divide_up(units, MAX(count, 1)), MIN(units, most)};
}

/* What conv_bytes.c does alike. */
int conv_pack_bias(struct step *step, const struct loader *loader, struct error *e);
int conv_infer_shape(struct task *task, struct error *e);

size_t conv_direct_scratch(const struct task *task);
void conv_direct_run(const struct task *task);
size_t conv_winograd_scratch(const struct task *task);
void conv_winograd_run(const struct task *task);
void conv_depthwise_run(const struct task *task);
