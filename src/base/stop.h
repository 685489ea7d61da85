/* Lets long work ask, between its pieces, whether it should go on. */
#pragma once

#include "base/error.h"

struct stop {
    int (*check)(const struct stop *stop, struct error *e);
};

/* Fails with the reason to stop, and goes on failing. NULL never stops. Any thread may ask. */
static inline int stop_check(const struct stop *stop, struct error *e)
{
    return stop ? stop->check(stop, e) : 0;
}
