/* Goes through views of one shape together, in the order that suits the first one's memory. */
#pragma once

#include "nn/ops/view.h"

enum { WALK_MAX_VIEWS = 3 };

/* Nested loops, innermost first; as few as the strides allow, but at least one. */
struct loops {
    int depth;
    struct loop {
        int64_t count;
        ptrdiff_t step[WALK_MAX_VIEWS]; /* in elements */
    } loop[MAX_RANK];
};

/* One pass of the innermost loop. */
typedef void walk_function(void *const data[], const struct loop *loop, const void *context);

struct loops walk_loops(const struct view views[], size_t count);
void walk(const struct view views[], size_t count, walk_function *function, const void *context);

void view_copy(const struct view *to, const struct view *from);
/* `count` pieces of `size` bytes, each a stride of bytes from the last. */
void copy_pixels(void *to, ptrdiff_t to_stride, const void *from, ptrdiff_t from_stride,
                 ptrdiff_t count, ptrdiff_t size);
