#pragma once

#include "nn/ops/op.h"

/* A dense tensor seen as [outer][length][inner], to be normalised along its middle axis. */
struct softmax_extent {
    size_t outer, length, inner;
};

/* As given, so it may count from the end. */
int64_t softmax_axis(const struct step *step);
struct softmax_extent softmax_extent(const struct task *task);
