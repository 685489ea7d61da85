/* What an operator is. A step is a node of a loaded network; a task is a step with the shapes of
 * one run. Everything is checked in prepare and infer, so that run cannot fail. */
#pragma once

#include <string.h>

#include "nn/graph/graph.h"
#include "nn/kernels/bytes.h"
#include "nn/ops/view.h"

/* The neighbours that a step has absorbed. */
struct fusion {
    /* What it could absorb, set by prepare: stages on a result of this rank whose `axis` has these
     * channels, a stage on so many input channels, a MaxPool, an Add. Zero for none. */
    int rank, axis;
    size_t channels, input_channels;
    bool can_pool, can_add;
    /* What it did absorb, in the order applied. An Add is absorbed when a plan knows the shapes:
     * its other operand becomes the input RESIDUAL. With a pool, only `after` comes before it. */
    struct affine before, after;
    struct activation activation;
    size_t pool_height, pool_width;
};

enum { RESIDUAL = 3 };

/* How a step computes in 8 bits. */
struct step_bytes {
    struct byte_scale scale; /* of its input, past the input stage */
    struct rounding_rule in; /* to that, from floats before the stage */
    /* Or NULL. What the bytes of each channel stand for, against that scale; for an Add, those of
     * each input against the result's. */
    const float *factors;
    int top;    /* of an Add's result */
    bool gives; /* a convolution's result is bytes, by the rule `out` */
    struct rounding_rule out;
};

struct step {
    const struct op *op;
    const struct node *node;
    int opset;
    size_t input_count, output_count;
    int *inputs, *outputs;
    struct fusion fusion;
    struct step_bytes *bytes; /* or NULL */
    void *state;              /* the operator's own */
};

struct loader {
    const struct graph *graph;
    const struct kernels *kernels;
    struct pool *pool;                /* lasts as long as the network */
    const struct byte_kernels *bytes; /* or NULL */
    bool winograd, eight_bit, copy_repeats;
};

/* Column x of a task's result needs `span` columns of its inputs, from x / zoom * stride - pad.
 * Such a task can run on a strip of whole zooms, best on a multiple of `granule` columns. Else span
 * is 0. Rows are alike. */
struct reach {
    int64_t stride, span, pad, granule, zoom;
};
#define ZOOMED(factor) \
    ((struct reach){.stride = 1, .span = 1, .granule = (factor), .zoom = (factor)})
#define SAME_PLACE ZOOMED(1)

struct task {
    const struct op *op;
    const struct step *step;
    const struct kernels *kernels;
    size_t input_count, output_count;
    struct view *in, *out; /* entries past the counts, up to the operator's most, are DTYPE_NONE */
    struct pool *pool;     /* lasts as long as the plan */
    const struct likely_classes *likely; /* who wants a classifier's result so, or NULL */

    /* Set by infer, if at all. */
    struct reach reach, reach_down;
    size_t scratch_floats;
    double flops;

    float *scratch;
    int64_t first_row, first_column; /* of the whole result, if the views are a part of it */
};

enum layout {
    LAYOUT_ANY, /* for a result: like the first input */
    LAYOUT_DENSE,
    LAYOUT_PIXELS, /* an input has adjacent channels; a result is as view_make_pixels makes it */
};

enum { VARIADIC = 255 };
#define INPUT(n) (1U << (n))

struct op {
    const char *name;
    const char *notes; /* for the manual */
    /* Those that it understands, as "name:type ...": f, i, s, t for one; F, I, S for a list. */
    const char *attributes;
    size_t min_inputs, max_inputs;
    size_t extra_outputs; /* beyond the first; or VARIADIC */
    unsigned weights;     /* inputs that must be constants; tasks do not see them */
    unsigned indices;     /* inputs that must be integers, known when the plan is made */
    bool any_type;        /* else the other inputs must be float32 */
    enum layout reads, writes;
    bool in_place;       /* the result may overwrite the first input */
    bool activates;      /* its state is a struct unary */
    bool joins;          /* Concat, which the planner carries out */
    const char *formula; /* an elementwise operator's C expression */

    /* Once for a network, both optional: prepare before neighbours are fused, pack after. */
    int (*prepare)(struct step *step, const struct loader *loader, struct error *e);
    int (*pack)(struct step *step, const struct loader *loader, struct error *e);
    /* Once for a plan: sets the outputs' shapes. Each starts as a copy of the first input. */
    int (*infer)(struct task *task, struct error *e);
    /* Optional. In place of infer's figure, if some of the rows may need more than all. */
    size_t (*scratch_floats)(const struct task *task);
    /* NULL if the result is just the view that infer made. */
    void (*run)(const struct task *task);
};

#define op_is(op, text) (strcmp((op)->name, text) == 0)

/* Names the node in an error. */
#define fail_at(e, step) fail_in(e, "node '%s' (%s)", (step)->node->name, (step)->node->op)
