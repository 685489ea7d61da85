/* Lets one piece of work use threads that would else be idle. Whoever owns the threads gives each
 * one's runner a crew; the work only ever sees its runner. */
#pragma once

#include "nn/exec/runner.h"

/* More threads would gain a screenshot little, and each needs an arena. */
enum { CREW_MAX = 8 };

/* Parts that may run in any order, on any thread, each with the runner of its thread. */
struct errand {
    size_t parts;
    int (*run)(void *context, size_t part, struct runner *runner, struct error *e);
    void *context;
};

/* Returns when no part is running. After a failure no more are started, and the error is that of
 * the first part that fails, however many threads took part. */
int runner_share(struct runner *runner, const struct errand *errand, struct error *e);
/* How many threads would take part now, with this one: from 1 to CREW_MAX. */
int runner_hands(const struct runner *runner);

/* The rest is for the threads' owner. */

/* How far an errand is. Start from {errand}, and guard it with a lock. */
struct errand_progress {
    const struct errand *errand;
    size_t started, first_failed;
    struct error failure;
};

struct crew {
    int (*count_idle)(struct crew *crew);
    /* Runs the parts that errand_take gives, and returns when all of those are done. */
    void (*share)(struct crew *crew, struct errand_progress *progress);
};

/* False if no part is left to start. */
bool errand_take(struct errand_progress *progress, size_t *part);
void errand_fail(struct errand_progress *progress, size_t part, const struct error *failure);
