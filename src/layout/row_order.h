/* Which boxes stand side by side. It needs no text, so it also serves before reading. */
#pragma once

#include "image/image.h"

struct row_member {
    struct box box;
    size_t index; /* the caller's */
    size_t row;   /* from 0 */
};

/* Sorts them by rows, from the top and then from the left. Returns the number of rows. */
size_t rows_sort(struct row_member *members, size_t count);

enum axis_name { ALONG_X, ALONG_Y };

/* Sorts them along one axis into strips, which white space of more than `reach` pixels parts, and
 * gives each its strip as `row`. A negative reach lets strips overlap. Returns their number. */
size_t strips_sort(struct row_member *members, size_t count, enum axis_name axis, int reach);
/* Where the row or strip that has members[first] ends. `box` gets what lies around it. */
size_t row_end(const struct row_member *members, size_t count, size_t first, struct box *box);
/* Sorts them. It is 0 of none. */
int quantile_of(int *values, size_t count, double share);
