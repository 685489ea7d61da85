/* Runs as the cells of one table: ruled, striped or bare. */
#pragma once

#include "layout/backdrop.h"
#include "text/result.h"

/* The runs may come in any order. */
int cells_find(const struct ocr_line *runs, size_t count, struct backdrop backdrop,
               struct pool *pool, struct ocr_cells *out, struct error *e);
