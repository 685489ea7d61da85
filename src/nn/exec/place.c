/* Decides in which layout and which block each value lies. */
#include <limits.h>
#include <string.h>

#include "nn/exec/plan.h"
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

/* Makes room for one more item in a list that lives in the plan's pool. */
static void *grow(struct plan *plan, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * count, 2 * plan->network->step_count + 8);
    void *larger = pool_alloc(&plan->pool, *capacity, size);
    return larger && count ? memcpy(larger, items, count * size) : larger;
}

static int check_size(const struct plan *plan, size_t count, size_t size, struct error *e)
{
    size_t limit = plan->network->max_bytes;
    if (plan->pool.bytes <= limit && count <= (limit - plan->pool.bytes) / size)
        return 0;
    return fail(e, ERR_TOO_LARGE, "needs more than the limit of %zu MiB", limit / MIB);
}

static int add_block(struct plan *plan, size_t count, size_t size, struct error *e)
{
    if (check_size(plan, count, size, e) < 0)
        return -1;
    struct block *blocks =
        grow(plan, plan->blocks, plan->block_count, &plan->block_capacity, sizeof *blocks);
    if (!blocks)
        return fail_no_memory(e);
    plan->blocks = blocks;
    blocks[plan->block_count] = (struct block){.input = -1, .bytes = count * size};
    return (int)plan->block_count++;
}

static void *allocate_now(struct plan *plan, size_t count, size_t size, struct error *e)
{
    if (check_size(plan, count, size, e) < 0)
        return NULL;
    void *data = pool_alloc(&plan->pool, count, size);
    if (!data)
        (void)fail_no_memory(e);
    return data;
}

/* Gives a view memory of its own: as pixels of that stride, or dense if it is 0. */
static int allocate(struct plan *plan, struct view *view, size_t pixel_stride, bool now,
                    struct error *e)
{
    size_t count = shape_elements(&view->shape), size = dtype_size(view->type);
    *view = (struct view){view->type, view->shape, .block = NO_BLOCK};
    if (pixel_stride) {
        view_make_pixels(view, pixel_stride);
        count = view->shape.dim[0] * view->stride[0];
    } else {
        view_make_dense(view);
    }
    if (now)
        return (view->data = allocate_now(plan, count, size, e)) ? 0 : -1;
    view->block = add_block(plan, count, size, e);
    if (view->block < 0)
        return -1;
    if (pixel_stride && (view->type == DTYPE_FLOAT32 || view->type == DTYPE_UINT8) &&
        view->shape.rank == 4 && view->shape.dim[0] == 1 && count > 0) {
        struct block *block = &plan->blocks[view->block];
        block->columns = view->shape.dim[3];
        block->column_stride = view->stride[3];
        block->row_stride = view->stride[2];
        block->element_size = size;
        block->held[DOWN].end = view->shape.dim[2];
    }
    return 0;
}

/* Runs the task now if its results have memory already, else adds it to the plan. */
static int schedule(struct plan *plan, struct task *task, bool now, struct error *e)
{
    bool has_work = false;
    for (size_t i = 0; i < task->output_count; i++)
        has_work |= task->out[i].type && shape_elements(&task->out[i].shape) > 0;
    if (!has_work)
        return 0;
    if (now) {
        task->scratch = allocate_now(plan, task->scratch_floats, sizeof(float), e);
        if (task->scratch)
            task->op->run(task);
        return task->scratch ? 0 : -1;
    }
    int scratch =
        task->scratch_floats ? add_block(plan, task->scratch_floats, sizeof(float), e) : NO_BLOCK;
    if (task->scratch_floats && scratch < 0)
        return -1;
    struct plan_task *tasks =
        grow(plan, plan->tasks, plan->task_count, &plan->task_capacity, sizeof *tasks);
    if (!tasks)
        return fail_no_memory(e);
    plan->tasks = tasks;
    tasks[plan->task_count++] = (struct plan_task){*task, .scratch_block = scratch};
    return 0;
}

static int schedule_copy(struct plan *plan, const struct step *step, const struct view *to,
                         const struct view *from, struct error *e)
{
    struct view *views = pool_copy(&plan->pool, (struct view[]){*from, *to}, 2 * sizeof *views);
    if (!views)
        return fail_no_memory(e);
    struct task copy = {&op_copy,
                        step,
                        plan->network->kernels,
                        1,
                        1,
                        .in = views,
                        .out = views + 1,
                        .reach = SAME_PLACE,
                        .reach_down = SAME_PLACE};
    return schedule(plan, &copy, to->data, e);
}

static size_t channels_of(const struct view *view)
{
    return (size_t)MAX(view->shape.dim[1], 1);
}

/* Copies an input whose layout the operator cannot read. */
static int conform(struct plan *plan, const struct task *task, struct view *view, struct error *e)
{
    enum layout wanted = task->op->reads;
    if (!view->type || wanted == LAYOUT_ANY ||
        (wanted == LAYOUT_DENSE ? view_is_dense(view) : view_has_adjacent_channels(view)))
        return 0;
    const struct view from = *view;
    if (allocate(plan, view, wanted == LAYOUT_PIXELS ? channels_of(view) : 0, from.data, e) < 0)
        return -1;
    return schedule_copy(plan, task->step, view, &from, e);
}

static int join_axis(const struct task *concat)
{
    int rank = concat->out->shape.rank;
    return (int)(attribute_int(concat->step, "axis", 1) + rank) % rank;
}

static bool writes_pixels(const struct task *task)
{
    int rank = task->out->shape.rank;
    if (task->op->joins)
        return (rank == 3 || rank == 4) && join_axis(task) == 1;
    if (task->op->writes != LAYOUT_ANY)
        return task->op->writes == LAYOUT_PIXELS;
    const struct view *in = task->in;
    if (task->op->formula && task->input_count > 1 && view_is_uniform(in) && in[1].type)
        in++;
    return rank > 2 && in->shape.rank == rank && in->stride[1] == 1 && in->shape.dim[1] > 1;
}

/* Part `index` of a Concat's result. */
static struct view part_of(const struct task *concat, size_t index)
{
    int axis = join_axis(concat);
    int64_t first = 0;
    for (size_t i = 0; i < index; i++)
        first += concat->in[i].shape.dim[axis];
    struct view part = *concat->out;
    view_narrow(&part, axis, first, concat->in[index].shape.dim[axis]);
    return part;
}

/* Pads each pixel so that the widest part is written in whole, aligned vectors. */
static int allocate_joined(struct plan *plan, const struct task *concat, bool now, struct error *e)
{
    size_t lanes = concat->kernels->lanes, widest = 0, lead = 0, channels = 0;
    for (size_t i = 0; i < concat->input_count; channels += concat->in[i++].shape.dim[1]) {
        if ((size_t)concat->in[i].shape.dim[1] > widest) {
            widest = concat->in[i].shape.dim[1];
            lead = round_up(channels, lanes) - channels;
        }
    }
    if (widest < 2 * lanes || now)
        return allocate(plan, concat->out, channels_of(concat->out), now, e);
    if (allocate(plan, concat->out, round_up(lead + channels, lanes), now, e) < 0)
        return -1;
    concat->out->offset = (ptrdiff_t)lead;
    return 0;
}

/* The Concat that this task can write its result into, or NULL. */
static struct task *find_joiner(const struct plan *plan, const struct task *task)
{
    int joiner = plan->network->flows[task->step->outputs[0]].joiner;
    if (joiner == NO_STEP || !(plan->network->passes & PASS_CONCAT_IN_PLACE))
        return NULL;
    return writes_pixels(&plan->step_tasks[joiner]) ? &plan->step_tasks[joiner] : NULL;
}

static int place_pixels(struct plan *plan, struct task *task, bool now, int depth, struct error *e)
{
    enum { MAX_NESTED_CONCATS = 256 };
    if (task->out->block != NO_BLOCK)
        return 0; /* a Concat that was placed with its first part */
    struct task *concat = now || depth == MAX_NESTED_CONCATS ? NULL : find_joiner(plan, task);
    if (!concat)
        return task->op->joins ? allocate_joined(plan, task, now, e)
                               : allocate(plan, task->out, channels_of(task->out), now, e);
    if (place_pixels(plan, concat, now, depth + 1, e) < 0)
        return -1;
    size_t index = 0;
    while (concat->step->inputs[index] != task->step->outputs[0])
        index++;
    *task->out = part_of(concat, index);
    plan->blocks[task->out->block].last_step = INT_MAX; /* others will be written beside it */
    return 0;
}

static bool can_overwrite_input(const struct plan *plan, const struct task *task)
{
    if (!task->op->in_place || task->in->data || !(plan->network->passes & PASS_SHARE_MEMORY))
        return false;
    const struct block *block = &plan->blocks[task->in->block];
    return block->input < 0 && block->last_step <= task->step - plan->network->steps;
}

static int place_results(struct plan *plan, struct task *task, bool now, struct error *e)
{
    if (can_overwrite_input(plan, task)) {
        *task->out = *task->in;
        return 0;
    }
    if (writes_pixels(task))
        return place_pixels(plan, task, now, 0, e);
    for (size_t i = 0; i < task->output_count; i++)
        if (task->out[i].type && allocate(plan, &task->out[i], 0, now, e) < 0)
            return -1;
    return 0;
}

static int join(struct plan *plan, const struct task *concat, struct error *e)
{
    for (size_t i = 0; i < concat->input_count; i++) {
        const struct view *in = &concat->in[i], part = part_of(concat, i);
        bool in_place = !in->data && in->block == part.block && in->offset == part.offset &&
                        memcmp(in->stride, part.stride, sizeof part.stride) == 0;
        if (!in_place && schedule_copy(plan, concat->step, &part, in, e) < 0)
            return -1;
    }
    return 0;
}

int place_task(struct plan *plan, struct task *task, struct error *e)
{
    bool now = task_inputs_are_known(task);
    for (size_t i = 0; i < task->input_count; i++)
        if (conform(plan, task, &task->in[i], e) < 0)
            return -1;
    if (!task->op->run && !task->op->joins)
        return task_infer(task, e); /* again, now that the input has its strides */
    if (place_results(plan, task, now, e) < 0)
        return -1;
    return task->op->joins ? join(plan, task, e) : schedule(plan, task, now, e);
}

int place_input(struct plan *plan, struct view *view, int input, struct error *e)
{
    if (allocate(plan, view, 0, false, e) < 0)
        return -1;
    plan->blocks[view->block].input = input;
    return 0;
}

int place_source(struct plan *plan, const struct step *source, struct view *view, struct error *e)
{
    struct view *out = pool_alloc(&plan->pool, 1, sizeof *out);
    if (!out)
        return fail_no_memory(e);
    if (input_rounding(plan->network))
        view->type = DTYPE_UINT8;
    if (allocate(plan, view, channels_of(view), false, e) < 0)
        return -1;
    plan->blocks[view->block].last_step = INT_MAX;
    *out = *view;
    struct task task = {source->op, source,     plan->network->kernels, 0,
                        1,          .out = out, .reach = SAME_PLACE,    .reach_down = SAME_PLACE};
    return schedule(plan, &task, false, e);
}

int place_sink(struct plan *plan, const struct step *sink, const struct view *view, struct error *e)
{
    struct view *views = pool_copy(&plan->pool, (struct view[]){*view, *view}, 2 * sizeof *views);
    if (!views)
        return fail_no_memory(e);
    if (view->type != DTYPE_FLOAT32 || view->shape.rank != 4 || view->shape.dim[0] != 1 ||
        shape_elements(&view->shape) == 0 || view->data)
        return fail(
            e, ERR_BAD_MODEL,
            "the output is %s %s; it must be a float32 [1,C,H,W] that follows from the picture",
            dtype_name(view->type), shape_text(&view->shape).text);
    struct task task = {sink->op,
                        sink,
                        plan->network->kernels,
                        1,
                        1,
                        .in = views,
                        .out = views + 1,
                        .reach = SAME_PLACE,
                        .reach_down = SAME_PLACE};
    return schedule(plan, &task, false, e);
}

int place_output(struct plan *plan, struct view *view, struct error *e)
{
    if (!view->data && plan->blocks[view->block].input < 0 && view_is_dense(view))
        return 0;
    const struct view from = *view;
    return allocate(plan, view, 0, false, e) < 0 ? -1 : schedule_copy(plan, NULL, view, &from, e);
}
