/* The order of a sheet's units: column by column where a gutter runs beside prose, and otherwise
 * row by row. */
#pragma once

#include "layout/sheet.h"

/* Writes all their runs to `*out` and moves it on. Returns false for lack of memory. */
bool columns_put(const struct sheet *sheet, struct placed **out);
