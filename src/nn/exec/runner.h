/* What one thread needs to run networks: a plan for the shapes at hand, and an arena. */
#pragma once

#include "nn/exec/network.h"
#include "nn/ops/likely.h"

struct runner *runner_new(void);
void runner_free(struct runner *runner);

/* Takes a tensor for each of the graph's inputs and fills in one for each output. The outputs'
 * data lies in the arena: the caller may change it, and it lasts until the runner's next use. */
int runner_run(struct runner *runner, const struct network *network, const struct tensor *inputs,
               struct tensor *outputs, struct error *e);
/* The same; but if the one output is a classifier's, its frames go to `likely` instead, and it has
 * a single column that means nothing. */
int runner_run_likely(struct runner *runner, const struct network *network,
                      const struct tensor *inputs, struct tensor *outputs,
                      const struct likely_classes *likely, struct error *e);
/* Gives the pages that only an outsized run needed back to the system; else it costs nothing. */
void runner_trim(struct runner *runner);

/* Other threads that may help this one; see nn/exec/crew.h. A new runner has none. */
struct crew;
void runner_join(struct runner *runner, struct crew *crew);
struct crew *runner_crew(const struct runner *runner);

/* What the last run did, for benchmarks. */
struct task_profile {
    const char *node, *op;
    struct shape shape;
    double flops, seconds;
};

/* Makes later runs time each of their tasks. */
void runner_start_profile(struct runner *runner);
/* False past the last task. */
bool runner_profile(const struct runner *runner, size_t task, struct task_profile *out);
