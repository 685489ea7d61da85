/* A long line or a picture goes through a chain of convolutions an upright strip at a time. In each
 * round, every task computes the columns that its inputs now allow. The blocks inside the chain
 * hold only the columns still needed, and slide along. So nothing is computed twice, and memory,
 * and with it the time for a column, does not grow with the width. */
#pragma once

#include "nn/exec/plan.h"

/* Marks the chains and shrinks their blocks. Comes between find_lifetimes and assign_offsets. */
void strips_plan(struct plan *plan);
/* Runs the chain that starts with this task. It fails only if the plan is told to stop. */
int strips_run(struct plan *plan, struct plan_task *chain, char *arena, struct error *e);
