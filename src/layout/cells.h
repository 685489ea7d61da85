/* Runs as the cells of one table. */
#pragma once

#include "layout/page.h"

/* The runs have their words. */
int cells_find(const struct ocr_line *runs, size_t count, struct backdrop backdrop,
               struct pool *pool, struct ocr_cells *out, struct error *e);
