#include "layout/grid.h"

#include "layout/row_order.h"

#define TIGHTER 0.22 /* by which the lines of one cell are closer than two rows */

/* What the table's row at hand has so far in one column. */
struct cell_use {
    size_t row; /* plus one; if it is another, the cell is empty */
    bool has_letters;
};

static int gap_above(const struct grid_line *line)
{
    return line->box.y1 - line[-1].box.y2;
}

/* A rule may touch the box of either line. */
static int rules_above(const struct grid *g, const struct grid_line *line)
{
    const int reach = g->height / 8;
    const struct box between = {g->box.x1, line[-1].box.y2 - reach, g->box.x2,
                                line->box.y1 + reach};
    return edges_across(g->backdrop, between, g->height * 3 / 4);
}

/* Only words wrap, and a row of its own would fill most of the columns that the last one did. */
static bool may_continue(const struct grid *g, const struct grid_line *line,
                         const struct cell_use *cells, size_t filled)
{
    size_t shared = 0;
    for (const struct phrase *p = g->phrases + line->first; p < g->phrases + line->end; p++) {
        const struct cell_use *cell = &cells[p->column];
        if (cell->row != g->rows)
            continue;
        if (!cell->has_letters)
            return false;
        shared++;
    }
    return shared < MAX(filled, line->end - line->first) || shared == 1;
}

bool grid_find_rows(struct grid *g)
{
    const size_t gap_count = g->line_count - 1;
    int *gaps = pool_alloc(g->scratch, gap_count, sizeof *gaps);
    int *rules = pool_alloc(g->scratch, g->line_count, sizeof *rules);
    struct cell_use *cells = pool_alloc(g->scratch, g->border_count + 1, sizeof *cells);
    if (!gaps || !rules || !cells)
        return false;
    size_t ruled = 0;
    for (size_t i = 1; i < g->line_count; i++) {
        gaps[i - 1] = gap_above(&g->lines[i]);
        rules[i] = rules_above(g, &g->lines[i]);
        ruled += rules[i] > 0;
    }
    const bool is_ruled = ruled >= 2 && 3 * ruled >= gap_count;
    const double tight = quantile_of(gaps, gap_count, 0.7) - (is_ruled ? 0 : TIGHTER) * g->height;
    size_t filled = 0;
    for (struct grid_line *line = g->lines; line < g->lines + g->line_count; line++) {
        const int above = rules[line - g->lines];
        if (line == g->lines || above > 0 || gap_above(line) > tight ||
            !may_continue(g, line, cells, filled)) {
            const bool skips_rows = is_ruled && above > 1 && gap_above(line) > g->height;
            g->rows += skips_rows ? above : 1;
            filled = 0;
        }
        line->row = g->rows - 1;
        for (const struct phrase *p = g->phrases + line->first; p < g->phrases + line->end; p++) {
            filled += cells[p->column].row != g->rows;
            cells[p->column] = (struct cell_use){g->rows, p->has_letters};
        }
    }
    return true;
}
