/* A convolution with the stages fused into it: input scale and Relu, output scale and Relu, and
 * max-pooling. conv.c checks and packs it, conv_run.c runs it. */
#pragma once

#include "ops/window.h"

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

/* Sets the task's scratch and granule. */
int conv_size_work(struct task *task, struct error *e);
void conv_run(const struct task *task);
