/* A network's tasks and their memory, for inputs of given shapes. It is made anew for each run:
 * that takes microseconds, and real lines all differ in width. */
#pragma once

#include "base/stop.h"
#include "nn/exec/steps.h"

/* A view's rows are its axis PLANE_AXIS + DOWN. */
enum way { DOWN, ACROSS };
enum { PLANE_AXIS = 2, MAX_CHAIN_INPUTS = RESIDUAL + 1 };

struct interval {
    int64_t first, end;
};

/* A piece of the arena, or an input of the graph. */
struct block {
    int input; /* which one, or -1 */
    size_t bytes, offset;
    int first_task, last_task;
    int last_step; /* the last to read any value that lies here */

    /* Set if it holds a single image as pixels. */
    int64_t columns, column_stride, row_stride;
    size_t element_size;
    /* If so, it holds only some rows and columns; see strips.h. */
    bool slides;
    struct interval held[2];
    int64_t ready_columns;
};

struct plan_task {
    struct task task;
    int scratch_block;
    size_t chain_length; /* of the chain that starts here and runs in strips, or 0 */
    int64_t strip_count;
    /* In a chain: the rows and columns that it computes. */
    struct interval made[2];
    bool has_all_rows;
    /* Of those columns, it does a multiple of a step in a round, and no more than its pace. */
    int64_t step_columns, pace, done_columns;
    double seconds;
};

struct plan_options {
    /* For a scan: the steps that make the one input and take the one output, and which of that
     * output's rows and columns are wanted. */
    const struct step *source, *sink;
    struct interval wanted[2];
    const struct stop *stop;
    const struct likely_classes *likely; /* see runner_run_likely */
};

struct plan {
    const struct network *network;
    struct plan_options options;
    struct pool pool;
    struct task *step_tasks;
    struct view *values, *outputs;
    size_t task_count, task_capacity, block_count, block_capacity;
    struct plan_task *tasks;
    struct block *blocks;
    size_t arena_bytes;
    bool timed;
};

/* The data of float32 inputs is not looked at. Free the plan also after a failure. */
int plan_make(struct plan *plan, const struct network *network, const struct tensor *inputs,
              struct error *e);
int plan_make_with(struct plan *plan, const struct network *network, const struct tensor *input,
                   struct plan_options options, struct error *e);
void plan_free(struct plan *plan);
/* Runs one task, with views that may differ from its own. */
void plan_run_task(const struct plan *plan, struct plan_task *planned, const struct task *task);

/* The stages of plan_make, in task.c, residual.c, place.c and memory.c. */

int check_input(const struct value *declared, const struct tensor *given, struct error *e);
/* Leaves the inputs for the caller to fill in. */
int task_init(struct task *task, struct plan *plan, const struct step *step, struct error *e);
int task_infer(struct task *task, struct error *e);
bool task_inputs_are_known(const struct task *task);

/* The tasks that it absorbs are left without an operator. */
int absorb_residual(struct plan *plan, struct task *task, struct error *e);
/* Gives an inferred task's outputs a place, and adds it to the plan with any copies that it needs.
 * If its inputs are known, it is run at once instead. */
int place_task(struct plan *plan, struct task *task, struct error *e);
int place_input(struct plan *plan, struct view *view, int input, struct error *e);
/* The task that fills a picture's view; and the one that reads the result, which counts as its own.
 */
int place_source(struct plan *plan, const struct step *source, struct view *view, struct error *e);
int place_sink(struct plan *plan, const struct step *sink, const struct view *view,
               struct error *e);
/* Makes the view a dense one in the arena. */
int place_output(struct plan *plan, struct view *view, struct error *e);

void find_lifetimes(struct plan *plan);
int assign_offsets(struct plan *plan, struct error *e);

/* A runner's own plan; and a run of it, once it is made anew. */
struct runner;
struct plan *runner_plan(struct runner *runner);
int runner_run_plan(struct runner *runner, const struct tensor *inputs, struct error *e);
