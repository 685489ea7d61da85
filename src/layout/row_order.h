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
