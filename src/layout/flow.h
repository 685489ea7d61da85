/* The order within one column: row by row, but with no paragraph or island broken into. */
#pragma once

#include "layout/sheet.h"

/* `members` name units of the sheet, and are reordered. Writes their runs to `*out`, with the
 * starts of rows and blocks, and moves it on. Returns false for lack of memory. */
bool flow_put(const struct sheet *sheet, struct row_member *members, size_t count,
              struct placed **out);
