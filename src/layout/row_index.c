#include "layout/row_index.h"

/* Each column of a page that is out of step with the others adds rows between two lines. */
enum { ROWS_SEARCHED = 24 };

bool row_index_make(struct row_index *index, struct row_member *members, size_t count,
                    struct pool *pool)
{
    const size_t rows = rows_sort(members, count);
    *index = (struct row_index){members, count, rows, pool_alloc(pool, rows + 1, sizeof(size_t))};
    for (size_t i = 0; index->starts && i < count; i++)
        index->starts[members[i].row + 1] = i + 1;
    return index->starts;
}

static const struct row_member *first_over(const struct row_index *index, size_t row,
                                           struct box box)
{
    size_t low = index->starts[row], high = index->starts[row + 1];
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (index->members[middle].box.x2 <= box.x1)
            low = middle + 1;
        else
            high = middle;
    }
    const struct row_member *found = &index->members[low];
    return low < index->starts[row + 1] && found->box.x1 < box.x2 ? found : NULL;
}

const struct row_member *row_index_next(const struct row_index *index, struct row_member from,
                                        enum vertical_way way, int reach)
{
    size_t row = from.row + way; /* above the first, it wraps round to past the last */
    for (int i = 0; i < ROWS_SEARCHED && row < index->rows; i++, row += way) {
        const struct row_member *found = first_over(index, row, from.box);
        if (found)
            return -box_height(box_intersection(found->box, from.box)) <= reach ? found : NULL;
    }
    return NULL;
}
