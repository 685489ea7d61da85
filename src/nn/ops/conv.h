/* A convolution with the stages fused into it: input scale and Relu, output scale, the epilogue
 * and max-pooling. */
#pragma once

#include "nn/ops/window.h"

/* The state of a Conv step. */
struct conv {
    struct window window;
    size_t inputs, outputs, groups; /* channels, over all groups */
    enum { CONV_DIRECT, CONV_DEPTHWISE, CONV_WINOGRAD, CONV_BYTES } method;
    /* With the output scale folded in. CONV_DIRECT has one for each group, whose rows go through
     * the window's columns, then its rows, then the channels. CONV_DEPTHWISE has one in all. */
    struct matrix *weights;
    float *bias;
    struct byte_conv *bytes; /* for CONV_BYTES, whose weights, if any, are those of CONV_DIRECT */
    /* Between two such steps a value is bytes, four to each float that its view counts. */
    bool takes_bytes, gives_bytes;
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

/* Whether the model gives the range of any value, and so allows 8 bits. */
bool gives_ranges(const struct graph *graph);
/* Makes the method CONV_BYTES, and packs the filters, if the model gives the range of the step's
 * input and the step suits. */
int conv_bytes_pack(struct step *step, const struct loader *loader, const float *filters,
                    const float *scales, struct error *e);

/* If both packed steps suit, the first hands bytes to the second, its only reader. */
void conv_bytes_link(struct step *first, struct step *second);

/* The first of each pair sets the task's scratch and granule. */
void conv_direct_size(struct task *task);
void conv_direct_run(const struct task *task);
void conv_winograd_size(struct task *task);
void conv_winograd_run(const struct task *task);
void conv_bytes_size(struct task *task);
void conv_bytes_run(const struct task *task);
void conv_depthwise_run(const struct task *task);
