/* Operators on lists of integers, with which PyTorch's packed sequences sort a batch by length and
 * put it back. Their inputs are known when the plan is made. */
#include <inttypes.h>
#include <stdlib.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

static int64_t length_of(const struct view *list)
{
    return (int64_t)shape_elements(&list->shape);
}

static void put(const struct view *list, int64_t index, int64_t value)
{
    if (list->type)
        tensor_set_integer(&(struct tensor){list->type, .data = list->data}, index, value);
}

static int expect_lists(const struct task *t, struct error *e)
{
    for (size_t i = 0; i < t->input_count; i++)
        if (expect_rank(&t->in[i], 1, 1, e) < 0)
            return -1;
    return resolve_axis(attribute_int(t->step, "axis", 0), 1, e) < 0 ? -1 : 0;
}

static int range_infer(struct task *t, struct error *e)
{
    for (size_t i = 0; i < t->input_count; i++)
        if (length_of(&t->in[i]) != 1)
            return fail(e, ERR_BAD_TENSOR, "input %zu must be one number", i);
    int64_t distance, step = view_integer(&t->in[2], 0);
    if (__builtin_sub_overflow(view_integer(&t->in[1], 0), view_integer(t->in, 0), &distance) ||
        distance == INT64_MIN || step == 0)
        return fail(e, ERR_BAD_TENSOR, "the range has no end");
    bool empty = distance == 0 || (distance < 0) != (step < 0);
    t->out->shape = (struct shape){1, {empty ? 0 : distance / step + (distance % step != 0)}};
    return 0;
}

static void range_run(const struct task *t)
{
    for (int64_t i = 0; i < length_of(t->out); i++)
        put(t->out, i, view_integer(t->in, 0) + i * view_integer(&t->in[2], 0));
}

static int product_infer(struct task *t, struct error *e)
{
    t->out->shape = (struct shape){attribute_int(t->step, "keepdims", 1) != 0, {1}};
    return expect_lists(t, e);
}

static void product_run(const struct task *t)
{
    int64_t product = 1;
    for (int64_t i = 0; i < length_of(t->in); i++)
        __builtin_mul_overflow(product, view_integer(t->in, i), &product);
    put(t->out, 0, product);
}

struct ranked {
    int64_t key, index;
};

static int top_infer(struct task *t, struct error *e)
{
    if (expect_lists(t, e) < 0)
        return -1;
    int64_t count = length_of(&t->in[1]) == 1 ? view_integer(&t->in[1], 0) : -1;
    if (count < 0 || count > length_of(t->in))
        return fail(e, ERR_BAD_TENSOR, "K must be one number, at most the list's length");
    t->out[0].shape.dim[0] = count;
    if (t->output_count > 1) {
        t->out[1].shape.dim[0] = count;
        t->out[1].type = DTYPE_INT64;
    }
    t->scratch_floats = length_of(t->in) * (sizeof(struct ranked) / sizeof(float));
    return 0;
}

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

static void top_run(const struct task *t)
{
    struct ranked *all = (struct ranked *)t->scratch;
    int64_t flip =
        attribute_int(t->step, "largest", 1) ? -1 : 0; /* the complement reverses an order */
    for (int64_t i = 0; i < length_of(t->in); i++)
        all[i] = (struct ranked){view_integer(t->in, i) ^ flip, i};
    qsort(all, length_of(t->in), sizeof *all, compare_ranked);
    for (int64_t i = 0; i < length_of(t->out); i++) {
        put(&t->out[0], i, all[i].key ^ flip);
        put(&t->out[1], i, all[i].index);
    }
}

static int scatter_infer(struct task *t, struct error *e)
{
    if (expect_lists(t, e) < 0)
        return -1;
    if (strcmp(attribute_string(t->step, "reduction", "none"), "none") != 0)
        return fail(e, ERR_UNSUPPORTED_MODEL, "a reduction is not supported");
    if (length_of(&t->in[1]) != length_of(&t->in[2]))
        return fail(e, ERR_BAD_TENSOR, "indices and updates must be equally many");
    for (int64_t i = 0; i < length_of(&t->in[1]); i++) {
        int64_t index = view_integer(&t->in[1], i * t->in[1].stride[0]);
        if (index < -length_of(t->in) || index >= length_of(t->in))
            return fail(e, ERR_BAD_TENSOR, "the list has no index %" PRId64, index);
    }
    return 0;
}

static void scatter_run(const struct task *t)
{
    int64_t length = length_of(t->in);
    for (int64_t i = 0; i < length; i++)
        put(t->out, i, view_integer(t->in, i));
    for (int64_t i = 0; i < length_of(&t->in[1]); i++) {
        int64_t index = view_integer(&t->in[1], i);
        put(t->out, index < 0 ? index + length : index, view_integer(&t->in[2], i));
    }
}

#define ROW(op, inputs, function, ...)                                            \
    {                                                                             \
        .name = (op), .notes = "Lists of integers only.", .min_inputs = (inputs), \
        .max_inputs = (inputs), .indices = INPUT(inputs) - 1, .any_type = true,   \
        .reads = LAYOUT_DENSE, .writes = LAYOUT_DENSE, .infer = function##_infer, \
        .run = function##_run, __VA_ARGS__                                        \
    }

const struct op list_ops[] = {
    ROW("Range", 3, range, .attributes = ""),
    ROW("ReduceProd", 1, product, .attributes = "keepdims:i"),
    ROW("TopK", 2, top, .attributes = "axis:i largest:i sorted:i", .extra_outputs = 1),
    ROW("ScatterElements", 3, scatter, .attributes = "axis:i reduction:s"),
    {0},
};
