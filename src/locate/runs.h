/* What a locator finds: runs in no order, in pixels of the scene's surface. */
#pragma once

#include "image/run.h"

/* Start from {0}, with `max_lines` set, and free it even after a failure. */
struct runs {
    struct run *items;
    size_t count, capacity;
    size_t max_lines;
};

/* Refuses more than that many lines could hold. */
int runs_add(struct runs *runs, struct run run, struct error *e);
void runs_free(struct runs *runs);
