/* A tensor with strides, so that a transpose, a slice or a part of a Concat needs no copy. */
#pragma once

#include "nn/graph/tensor.h"

struct view {
    enum dtype type; /* DTYPE_NONE for an input or output that is left out */
    struct shape shape;
    ptrdiff_t stride[MAX_RANK]; /* in elements */
    /* While planning, only a value that is already known has data. Any other lies `offset`
     * elements into one of the plan's blocks. */
    void *data;
    int block;
    ptrdiff_t offset;
};

enum { NO_BLOCK = -1 };

struct view view_of_tensor(const struct tensor *tensor);

/* Row-major. */
void view_make_dense(struct view *view);
bool view_is_dense(const struct view *view);
/* [N,C,H,W] stored as N,W,H,C, a pixel every `pixel_stride` elements. Columns are outermost so
 * that a strip of a line is one piece of memory, laid out alike at any width. */
void view_make_pixels(struct view *view, size_t pixel_stride);
bool view_has_adjacent_channels(const struct view *view);
/* Whether it is the same for every pixel of an image that it is broadcast to. */
bool view_is_uniform(const struct view *view);

/* Keeps `count` indices of an axis, from `first`. */
void view_narrow(struct view *view, int axis, int64_t first, int64_t count);
/* [N,C,H,W] as [N,C,H/height,W/width,height,width]. */
struct view view_of_blocks(const struct view *image, int64_t height, int64_t width);
/* Repeats the view to fill a shape that it broadcasts to. */
struct view view_broadcast(const struct view *view, const struct shape *shape);
/* Grows `shape` to what it and `other` broadcast to. */
int shape_broadcast(struct shape *shape, const struct shape *other, struct error *e);

/* The integer at an offset, counted in elements. */
static inline int64_t view_integer(const struct view *view, ptrdiff_t offset)
{
    return tensor_integer(&(struct tensor){view->type, .data = view->data}, offset);
}

/* One item of a batch of [N,C,H,W] or [N,C,W] with adjacent channels. Only floats have data. */
struct plane {
    float *data;
    ptrdiff_t height, width, channels, y_stride, x_stride;
};

struct plane view_plane(const struct view *view, int64_t item);

static inline float *plane_pixel(const struct plane *plane, ptrdiff_t y, ptrdiff_t x)
{
    return plane->data + y * plane->y_stride + x * plane->x_stride;
}

/* The same, for a view of any type. */
static inline void *view_pixel(const struct view *view, int64_t item, ptrdiff_t y, ptrdiff_t x)
{
    const ptrdiff_t *stride = view->stride;
    return (char *)view->data +
           (item * stride[0] + y * stride[2] + x * stride[view->shape.rank - 1]) *
               (ptrdiff_t)dtype_size(view->type);
}
