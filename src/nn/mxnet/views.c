/* The operators that only arrange their input. */
#include <inttypes.h>

#include "nn/mxnet/operators.h"

/* What a number below 1 means in the shape of MXNet's Reshape. */
enum { KEEP_ONE = 0, INFER = -1, KEEP_REST = -2, MERGE_TWO = -3 };

static int set_view(struct builder *b, struct shape shape)
{
    *b->out = *b->in[0];
    b->out->shape = shape;
    return builder_check_shape(b, shape);
}

int translate_dropout(struct builder *b)
{
    if (symbol_expect(b->node, "mode", "training", b->e) < 0)
        return -1;
    return set_view(b, b->in[0]->shape);
}

static bool append(struct shape *shape, int64_t dim)
{
    if (shape->rank == MAX_RANK)
        return false;
    shape->dim[shape->rank++] = dim;
    return true;
}

/* Each code moves on through the input's dimensions, so a 0 after a -3 copies a later one than
 * its own position. The axis left to infer, if any, is FREE for now. */
static bool apply_codes(const struct shape *codes, const struct shape *in, struct shape *out,
                        int *inferred)
{
    bool fits = true;
    for (int i = 0, from = 0; fits && i < codes->rank; i++) {
        int64_t code = codes->dim[i];
        if (code == KEEP_REST) {
            while (fits && from < in->rank)
                fits = append(out, in->dim[from++]);
        } else if (code == KEEP_ONE || code == MERGE_TWO) {
            int to = from + (code == KEEP_ONE ? 1 : 2);
            fits = to <= in->rank && append(out, builder_span(in, from, to));
            from = to;
        } else if (code == INFER) {
            fits = *inferred < 0 && append(out, FREE);
            *inferred = out->rank - 1;
            from++;
        } else {
            fits = code > 0 && append(out, code);
            from++;
        }
    }
    return fits && out->rank > 0;
}

/* Where nothing is free, as in a parameter, the sizes must agree. */
static bool balance(const struct shape *in, struct shape *out, int inferred)
{
    int64_t elements = builder_span(in, 0, in->rank);
    if (elements < 0)
        return true;
    if (inferred >= 0) {
        out->dim[inferred] = 1;
        out->dim[inferred] = elements / builder_span(out, 0, out->rank);
    }
    return builder_span(out, 0, out->rank) == elements;
}

int translate_reshape(struct builder *b)
{
    const struct shape *in = &b->in[0]->shape;
    struct shape codes = {0}, out = {0};
    int inferred = -1;
    if (symbol_expect_false(b->node, "reverse", b->e) < 0 ||
        symbol_tuple(b->node, "shape", &codes, b->e) < 0)
        return -1;
    if (!apply_codes(&codes, in, &out, &inferred) || builder_check_shape(b, out) < 0 ||
        !balance(in, &out, inferred))
        return fail(b->e, ERR_UNSUPPORTED_MODEL,
                    "cannot give %s the shape %s; sizes and the codes 0 to -3 are supported",
                    shape_text(in).text, symbol_text(b->node, "shape", "()"));
    return set_view(b, out);
}

int translate_expand_dims(struct builder *b)
{
    struct shape shape = b->in[0]->shape;
    int64_t axis = 0;
    if (!append(&shape, 1))
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "more than the limit of %d dimensions", MAX_RANK);
    if (symbol_int(b->node, "axis", &axis, b->e) < 0 || builder_axis(b, &axis, shape.rank) < 0)
        return -1;
    for (int i = shape.rank - 1; i > axis; i--)
        shape.dim[i] = shape.dim[i - 1];
    shape.dim[axis] = 1;
    return set_view(b, shape);
}

/* Reads a tuple of the input's axes, each at most once. Returns them as bits, or -1. */
static int read_axes(struct builder *b, const char *key, struct shape *axes)
{
    int seen = 0;
    if (symbol_tuple(b->node, key, axes, b->e) < 0)
        return -1;
    for (int i = 0; i < axes->rank; i++) {
        if (builder_axis(b, &axes->dim[i], b->in[0]->shape.rank) < 0)
            return -1;
        if (seen & 1 << axes->dim[i])
            return fail(b->e, ERR_BAD_MODEL, "%s has %" PRId64 " twice", key, axes->dim[i]);
        seen |= 1 << axes->dim[i];
    }
    return seen;
}

int translate_squeeze(struct builder *b)
{
    const struct shape *in = &b->in[0]->shape;
    struct shape axes = {0}, out = {0};
    int dropped = read_axes(b, "axis", &axes);
    if (dropped < 0)
        return -1;
    if (axes.rank == 0 || axes.rank == in->rank)
        return fail(b->e, ERR_UNSUPPORTED_MODEL, "it must name some axes, and not all");
    for (int axis = 0; axis < in->rank; axis++) {
        if (!(dropped & 1 << axis))
            append(&out, in->dim[axis]);
        else if (in->dim[axis] != 1)
            return fail(b->e, ERR_BAD_MODEL, "axis %d of %s is not 1", axis, shape_text(in).text);
    }
    return set_view(b, out);
}

int translate_transpose(struct builder *b)
{
    const struct shape *in = &b->in[0]->shape;
    struct shape order = {.rank = in->rank}, out = {.rank = in->rank};
    for (int axis = 0; axis < in->rank; axis++)
        order.dim[axis] = in->rank - 1 - axis;
    if (read_axes(b, "axes", &order) < 0 || builder_expect_rank(b, b->in[0], order.rank) < 0)
        return -1;
    for (int axis = 0; axis < in->rank; axis++)
        out.dim[axis] = in->dim[order.dim[axis]];
    const struct attribute perm = INTS_ATTRIBUTE("perm", order);
    struct node node = {.op = "Transpose", .attributes = &perm, .attribute_count = 1};
    return builder_emit_on_inputs(b, node, 1, out);
}
