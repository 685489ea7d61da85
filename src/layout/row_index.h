/* What stands above or below a box, found by a search of the few rows near it. */
#pragma once

#include "base/pool.h"
#include "layout/row_order.h"

struct row_index {
    struct row_member *members; /* by rows */
    size_t count, rows;
    size_t *starts; /* of each row, and then `count` */
};

enum vertical_way { LOOK_UP = -1, LOOK_DOWN = 1 };

/* Sorts the members. Returns false for lack of memory. */
bool row_index_make(struct row_index *index, struct row_member *members, size_t count,
                    struct pool *pool);
/* The nearest member that shares columns with `from.box`, across at most `reach` pixels of white;
 * of several in a row, the first. NULL if there is none. */
const struct row_member *row_index_next(const struct row_index *index, struct row_member from,
                                        enum vertical_way way, int reach);
