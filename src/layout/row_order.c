#include "layout/row_order.h"

#include <stdlib.h>

/* Of the lower box's height: how much two must share to stand side by side. */
#define SAME_ROW 0.5
/* A box this many times as tall as its neighbour stands beside several rows, and is in none. */
#define TALLER 2.5

static int by_left(const void *left, const void *right)
{
    const struct row_member *a = left, *b = right;
    if (a->box.x1 != b->box.x1)
        return a->box.x1 - b->box.x1;
    if (a->box.y1 != b->box.y1)
        return a->box.y1 - b->box.y1;
    return a->box.x2 != b->box.x2 ? a->box.x2 - b->box.x2 : a->box.y2 - b->box.y2;
}

static int by_middle(const void *left, const void *right)
{
    const struct row_member *a = left, *b = right;
    const int difference = a->box.y1 + a->box.y2 - b->box.y1 - b->box.y2;
    return difference ? difference : by_left(a, b);
}

static bool stand_side_by_side(struct box a, struct box b)
{
    const struct box shared = box_intersection(a, b);
    const int lower = MIN(box_height(a), box_height(b));
    return box_height(shared) >= SAME_ROW * lower && box_width(shared) < lower &&
           MAX(box_height(a), box_height(b)) < TALLER * lower;
}

size_t rows_sort(struct row_member *members, size_t count)
{
    size_t row = 0;
    if (count > 1)
        qsort(members, count, sizeof *members, by_middle);
    for (size_t first = 0, end = 0; first < count; first = end, row++) {
        do
            members[end++].row = row;
        while (end < count && stand_side_by_side(members[first].box, members[end].box) &&
               stand_side_by_side(members[end - 1].box, members[end].box));
        qsort(members + first, end - first, sizeof *members, by_left);
    }
    return row;
}

static int by_top(const void *left, const void *right)
{
    const struct row_member *a = left, *b = right;
    return a->box.y1 != b->box.y1 ? a->box.y1 - b->box.y1 : by_left(a, b);
}

size_t strips_sort(struct row_member *members, size_t count, enum axis_name axis, int reach)
{
    if (count > 1)
        qsort(members, count, sizeof *members, axis == ALONG_X ? by_left : by_top);
    size_t strips = 0;
    int reached = 0;
    for (struct row_member *m = members; m < members + count; m++) {
        const int from = axis == ALONG_X ? m->box.x1 : m->box.y1;
        const int to = axis == ALONG_X ? m->box.x2 : m->box.y2;
        const bool starts = m == members || from - reached > reach;
        reached = starts ? to : MAX(reached, to);
        strips += starts;
        m->row = strips - 1;
    }
    return strips;
}

size_t row_end(const struct row_member *members, size_t count, size_t first, struct box *box)
{
    size_t end = first;
    for (*box = members[first].box; end < count && members[end].row == members[first].row; end++)
        *box = box_union(*box, members[end].box);
    return end;
}

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int quantile_of(int *values, size_t count, double share)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, by_value);
    return values[(size_t)(share * (double)(count - 1) + 0.5)];
}
