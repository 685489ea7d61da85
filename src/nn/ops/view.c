#include "nn/ops/view.h"

struct view view_of_tensor(const struct tensor *tensor)
{
    struct view view = {tensor->type, tensor->shape, .data = tensor->data, .block = NO_BLOCK};
    view_make_dense(&view);
    return view;
}

void view_make_dense(struct view *view)
{
    size_t stride = 1; /* unsigned, as a shape may not have been checked yet */
    for (int axis = view->shape.rank - 1; axis >= 0; axis--) {
        view->stride[axis] = (ptrdiff_t)stride;
        stride *= (size_t)view->shape.dim[axis];
    }
}

bool view_is_dense(const struct view *view)
{
    ptrdiff_t stride = 1;
    for (int axis = view->shape.rank - 1; axis >= 0; axis--) {
        if (view->shape.dim[axis] != 1 && view->stride[axis] != stride)
            return false;
        stride *= view->shape.dim[axis];
    }
    return true;
}

void view_make_pixels(struct view *view, size_t pixel_stride)
{
    ptrdiff_t stride = (ptrdiff_t)pixel_stride;
    view->stride[1] = 1;
    for (int axis = 2; axis < view->shape.rank; axis++) {
        view->stride[axis] = stride;
        stride *= view->shape.dim[axis];
    }
    view->stride[0] = stride;
}

bool view_has_adjacent_channels(const struct view *view)
{
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->stride[axis] < 0)
            return false;
    return view->shape.rank >= 2 && (view->shape.dim[1] == 1 || view->stride[1] == 1);
}

bool view_is_uniform(const struct view *view)
{
    return shape_span(&view->shape, MAX(view->shape.rank - 2, 0), view->shape.rank) == 1;
}

void view_narrow(struct view *view, int axis, int64_t first, int64_t count)
{
    ptrdiff_t elements = count > 0 ? first * view->stride[axis] : 0;
    view->shape.dim[axis] = count;
    view->offset += elements;
    if (view->data)
        view->data = (char *)view->data + elements * (ptrdiff_t)dtype_size(view->type);
}

struct view view_of_blocks(const struct view *image, int64_t height, int64_t width)
{
    struct view blocks = *image;
    blocks.shape.rank = 6;
    for (int axis = 2; axis < 4; axis++) {
        int64_t size = blocks.shape.dim[axis + 2] = axis == 2 ? height : width;
        blocks.shape.dim[axis] /= size;
        blocks.stride[axis + 2] = image->stride[axis];
        blocks.stride[axis] *= size;
    }
    return blocks;
}

struct view view_broadcast(const struct view *view, const struct shape *shape)
{
    struct view wide = *view;
    wide.shape = *shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        int own = axis - (shape->rank - view->shape.rank);
        wide.stride[axis] = own >= 0 && view->shape.dim[own] != 1 ? view->stride[own] : 0;
    }
    return wide;
}

int shape_broadcast(struct shape *shape, const struct shape *other, struct error *e)
{
    struct shape result = {.rank = MAX(shape->rank, other->rank)};
    for (int back = 1; back <= result.rank; back++) {
        int64_t a = back <= shape->rank ? shape->dim[shape->rank - back] : 1;
        int64_t b = back <= other->rank ? other->dim[other->rank - back] : 1;
        if (a != b && a != 1 && b != 1)
            return fail(e, ERR_BAD_TENSOR, "shapes %s and %s do not broadcast",
                        shape_text(shape).text, shape_text(other).text);
        result.dim[result.rank - back] = a == 1 ? b : a;
    }
    *shape = result;
    return 0;
}

struct plane view_plane(const struct view *view, int64_t item)
{
    int last = view->shape.rank - 1;
    return (struct plane){
        .data = view->data && view->type == DTYPE_FLOAT32
                    ? (float *)view->data + item * view->stride[0]
                    : NULL,
        .height = last == 3 ? view->shape.dim[2] : 1,
        .width = view->shape.dim[last],
        .channels = view->shape.dim[1],
        .y_stride = view->stride[2],
        .x_stride = view->stride[last],
    };
}
