/* Which runs are running text. */
#pragma once

#include "layout/sheet.h"

/* Adds the runs to the sheet: those of each paragraph as one unit, and the others alone. Returns
 * false for lack of memory. */
bool paragraphs_add(struct sheet *sheet, const struct placed *runs, size_t count);
