#include "layout/cells.h"

/* A row's runs are its cells, from the left. */
int cells_find(const struct ocr_line *runs, size_t count, struct backdrop backdrop,
               struct pool *pool, struct ocr_cells *out, struct error *e)
{
    (void)backdrop;
    *out = (struct ocr_cells){0};
    for (size_t i = 0, column = 0; i < count; i++) {
        column = i > 0 && runs[i].row == runs[i - 1].row ? column + 1 : 0;
        out->rows += column == 0;
        out->columns = MAX(out->columns, column + 1);
    }
    if (!(out->items = pool_alloc(pool, out->rows * out->columns, sizeof *out->items)))
        return fail_no_memory(e);
    for (size_t i = 0, row = 0, column = 0; i < count; i++) {
        column = i > 0 && runs[i].row == runs[i - 1].row ? column + 1 : 0;
        row += i > 0 && column == 0;
        out->items[row * out->columns + column] =
            (struct ocr_word){runs[i].text, runs[i].score, runs[i].box};
    }
    return 0;
}
