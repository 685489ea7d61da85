/* A classifier's result as a short list for each frame, in place of every class's probability. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { LIKELY_MOST_WANTED = 32 };

struct likely_classes {
    /* A frame lists the first of these, and the LIKELY_MOST_WANTED likeliest of the others, however
     * unlikely they are. None may come twice. */
    const uint32_t *wanted;
    size_t wanted_count;
    /* For each frame in turn. The classes are in no order, and their probabilities add up to 1. */
    void (*take)(void *context, const uint32_t *classes, const float *probabilities, size_t count);
    void *context;
};
