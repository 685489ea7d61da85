#include "nn/ops/walk.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_LOOP = 8 };

static bool continues(const struct loop *inner, const struct loop *outer)
{
    for (size_t v = 0; v < WALK_MAX_VIEWS; v++)
        if (outer->step[v] != inner->step[v] * inner->count)
            return false;
    return true;
}

struct loops walk_loops(const struct view views[], size_t count)
{
    struct loop sorted[MAX_RANK];
    int depth = 0;
    for (int axis = views[0].shape.rank - 1; axis >= 0; axis--) {
        struct loop loop = {.count = views[0].shape.dim[axis]};
        if (loop.count == 1)
            continue;
        for (size_t v = 0; v < count; v++)
            loop.step[v] = views[v].stride[axis];
        int at = depth++;
        for (; at > 0 && llabs(sorted[at - 1].step[0]) > llabs(loop.step[0]); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = loop;
    }

    struct loops loops = {.depth = 1, .loop[0] = depth ? sorted[0] : (struct loop){.count = 1}};
    for (int i = 1; i < depth; i++) {
        if (continues(&loops.loop[loops.depth - 1], &sorted[i]))
            loops.loop[loops.depth - 1].count *= sorted[i].count;
        else
            loops.loop[loops.depth++] = sorted[i];
    }
    int level = 0;
    while (level + 1 < loops.depth && loops.loop[level].count < SHORT_LOOP)
        level++;
    struct loop longer = loops.loop[level];
    if (longer.count > loops.loop[0].count) {
        memmove(loops.loop + 1, loops.loop, level * sizeof longer);
        loops.loop[0] = longer;
    }
    return loops;
}

void walk(const struct view views[], size_t count, walk_function *function, const void *context)
{
    if (shape_elements(&views[0].shape) == 0)
        return;
    struct loops loops = walk_loops(views, count);
    int64_t index[MAX_RANK] = {0};
    ptrdiff_t size[WALK_MAX_VIEWS];
    void *data[WALK_MAX_VIEWS];
    for (size_t v = 0; v < count; v++) {
        size[v] = (ptrdiff_t)dtype_size(views[v].type);
        data[v] = views[v].data;
    }
    for (int level = 0; level < loops.depth;) {
        function(data, &loops.loop[0], context);
        for (level = 1; level < loops.depth; level++) {
            const struct loop *loop = &loops.loop[level];
            int64_t move = index[level] + 1 < loop->count ? 1 : -index[level];
            index[level] += move;
            for (size_t v = 0; v < count; v++)
                data[v] = (char *)data[v] + move * loop->step[v] * size[v];
            if (move == 1)
                break;
        }
    }
}

static inline void copy_elements(char *to, const char *from, struct loop loop, ptrdiff_t size)
{
    for (int64_t i = 0; i < loop.count; i++)
        memcpy(to + i * loop.step[0] * size, from + i * loop.step[1] * size, (size_t)size);
}

static void copy_run(void *const data[], const struct loop *loop, const void *context)
{
    size_t size = *(const size_t *)context;
    if (loop->step[0] == 1 && loop->step[1] == 1)
        memcpy(data[0], data[1], (size_t)loop->count * size);
    else if (size == sizeof(float))
        copy_elements(data[0], data[1], *loop, sizeof(float));
    else
        copy_elements(data[0], data[1], *loop, (ptrdiff_t)size);
}

void view_copy(const struct view *to, const struct view *from)
{
    size_t size = dtype_size(to->type);
    walk((struct view[]){*to, *from}, 2, copy_run, &size);
}

void copy_pixels(void *to, ptrdiff_t to_stride, const void *from, ptrdiff_t from_stride,
                 ptrdiff_t count, ptrdiff_t size)
{
    enum { CHUNK = 32, MOST_IN_CHUNKS = 128 }; /* a call of memcpy costs as much */
    if (to_stride == size && from_stride == size) {
        size *= count;
        count = 1;
    }
    const bool in_chunks = size % CHUNK == 0 && size <= MOST_IN_CHUNKS;
    for (ptrdiff_t i = 0; i < count; i++) {
        char *pixel = (char *)to + i * to_stride;
        const char *source = (const char *)from + i * from_stride;
        if (!in_chunks)
            memcpy(pixel, source, size);
        for (ptrdiff_t at = 0; in_chunks && at < size; at += CHUNK)
            memcpy(pixel + at, source + at, CHUNK);
    }
}
