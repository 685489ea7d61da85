#include "layout/grid.h"

#include <stdlib.h>

#define NARROWEST 0.6 /* column between two rules */

size_t grid_column_at(const struct grid *grid, int x)
{
    size_t low = 0, high = grid->border_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (grid->borders[middle].x <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void grid_find_rules(struct grid *g)
{
    int last = 0;
    for (int x = g->box.x1 + g->height / 3; x < g->box.x2 - g->height / 3; x++) {
        size_t missed = 0; /* as by a heading that spans columns */
        for (size_t i = 0; i < g->line_count && 2 * missed < g->line_count; i++)
            missed += !edge_through_line(g->backdrop, x, g->lines[i].box);
        if (2 * missed >= g->line_count)
            continue;
        if (g->border_count == 0 || x - last > NARROWEST * g->height)
            g->borders[g->border_count++] = (struct grid_border){x, true, 0};
        last = x;
    }
}

/* How many phrases lie over each x of the grid. A line of one phrase may be a title that spans
 * columns, and counts only if nearly all are so. */
static int *cover_of(const struct grid *g)
{
    const int width = box_width(g->box);
    int *cover = pool_alloc(g->scratch, width + 1, sizeof *cover);
    const bool has_columns = g->phrase_count > g->line_count;
    for (const struct grid_line *l = g->lines; cover && l < g->lines + g->line_count; l++) {
        for (size_t i = l->first; i < l->end && (!has_columns || l->end - l->first > 1); i++) {
            cover[g->phrases[i].box.x1 - g->box.x1]++;
            cover[g->phrases[i].box.x2 - g->box.x1]--;
        }
    }
    for (int x = 1; cover && x <= width; x++)
        cover[x] += cover[x - 1];
    return cover;
}

static int by_x(const void *left, const void *right)
{
    const struct grid_border *a = left, *b = right;
    return a->x - b->x;
}

/* A gutter is the floor of a valley in the cover, at most half as high as the columns beside it. */
bool grid_find_gutters(struct grid *g)
{
    const int *cover = cover_of(g);
    const struct grid rules = *g;
    int peak = 0, floor = 0, from = 0, to = 0;
    for (int x = 0; cover && x < box_width(g->box); x++) {
        if (cover[x] > 0 && peak > 0 && 2 * floor <= MIN(peak, cover[x])) {
            const int x1 = g->box.x1 + from, x2 = g->box.x1 + to, near = g->height / 2;
            if (grid_column_at(&rules, x1 - near) == grid_column_at(&rules, x2 + near))
                g->borders[g->border_count++] = (struct grid_border){(x1 + x2) / 2, false, x2 - x1};
            peak = 0;
        }
        if (cover[x] >= peak)
            peak = floor = cover[x];
        else if (cover[x] < floor)
            floor = cover[from = x];
        to = cover[x] == floor ? x + 1 : to;
    }
    qsort(g->borders, g->border_count, sizeof *g->borders, by_x);
    return cover;
}

/* Text that spills over a border belongs where it starts; a near miss, where it mostly lies. */
static void place_phrases(struct grid *g)
{
    for (struct phrase *p = g->phrases; p < g->phrases + g->phrase_count; p++)
        p->column = grid_column_at(g, p->box.x1 + MIN(box_width(p->box) / 2, g->height));
}

struct column_use {
    size_t values;    /* phrases below the heading */
    size_t with_next; /* lines that also fill the next column */
    bool has_heading;
};

static bool is_bare_heading(const struct column_use *column)
{
    return column->has_heading && column->values == 0;
}

/* Whether the border after `left` lies inside one column, whose parts are aligned in several ways.
 */
static bool is_inside(const struct column_use *left, bool is_ruled, bool has_headings)
{
    const struct column_use *right = left + 1;
    if (left->has_heading == right->has_heading)
        return is_ruled && !left->has_heading;
    if (is_ruled)
        return true;
    if (left->has_heading)
        return left->with_next == 0 && (has_headings || is_bare_heading(left));
    return is_bare_heading(right) && (right[1].has_heading || right[1].values == 0);
}

bool grid_join_columns(struct grid *g)
{
    struct column_use *use = pool_alloc(g->scratch, g->border_count + 2, sizeof *use);
    if (!use)
        return false;
    place_phrases(g);
    const struct grid_line *heading = NULL;
    bool has_headings = true;
    for (const struct grid_line *l = g->lines; l < g->lines + g->line_count; l++) {
        heading = heading || l->end - l->first < 2 ? heading : l;
        for (const struct phrase *p = g->phrases + l->first; heading && p < g->phrases + l->end;
             p++) {
            use[p->column].has_heading |= l == heading;
            use[p->column].values += l != heading;
            use[p->column].with_next += p + 1 < g->phrases + l->end && p[1].column == p->column + 1;
            has_headings &= l != heading || p->has_letters;
        }
    }
    size_t rules = 0, kept = 0;
    for (size_t i = 0; i < g->border_count; i++)
        rules += g->borders[i].is_rule;
    const bool is_ruled = rules > 0 && 2 * rules >= g->border_count;
    for (size_t i = 0; i < g->border_count; i++) {
        if (g->borders[i].is_rule || !is_inside(&use[i], is_ruled, has_headings)) {
            g->borders[kept++] = g->borders[i];
            continue;
        }
        use[i + 1].has_heading |= use[i].has_heading;
        use[i + 1].values += use[i].values;
    }
    g->border_count = kept;
    place_phrases(g);
    return true;
}
