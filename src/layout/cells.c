#include "layout/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layout/grid.h"
#include "layout/row_order.h"
#include "layout/wording.h"
#include "text/words.h"

#define WIDE_SPACE 0.75 /* it parts two phrases wherever it stands */
enum { MAX_CELLS = 1 << 18 };

static int middle_of(const struct ocr_char *c)
{
    return (c->box.x1 + c->box.x2) / 2;
}

/* A space, or the bar that a text draws its rules with. */
static bool is_blank_at(const struct ocr_line *run, size_t i)
{
    const uint32_t code = code_of(&run->chars[i]);
    if (code != '|' && code != U'│')
        return is_space_code(code);
    return (i == 0 || is_space_code(code_of(&run->chars[i - 1]))) &&
           (i + 1 == run->char_count || is_space_code(code_of(&run->chars[i + 1])));
}

/* Whether a phrase ends between two characters, which have only blanks between them. */
static bool parts_at(const struct grid *g, const struct ocr_line *run, size_t before, size_t after)
{
    const struct ocr_char *a = &run->chars[before], *b = &run->chars[after];
    const int height = box_height(run->band), gap = b->box.x1 - a->box.x2;
    if (run->vertical)
        return false;
    if (after > before + 2 || (after > before + 1 && gap > WIDE_SPACE * height))
        return true;
    const size_t column = grid_column_at(g, middle_of(a));
    if (!g->borders || column == grid_column_at(g, middle_of(b)))
        return false;
    const struct grid_border border = g->borders[column];
    if (border.is_rule)
        return edge_through_line(g->backdrop, border.x, run->band);
    return run != g->title && after > before + 1 && 2 * gap >= border.width;
}

static void add_phrases(struct grid *g, const struct ocr_line *run)
{
    struct phrase *p = NULL;
    for (size_t i = 0; i < run->char_count; i++) {
        if (is_blank_at(run, i))
            continue;
        if (!p || parts_at(g, run, p->end - 1, i))
            *(p = &g->phrases[g->phrase_count++]) = (struct phrase){run, .first = i};
        const uint32_t code = code_of(&run->chars[i]);
        p->end = i + 1;
        p->box = box_union(p->box, run->chars[i].box);
        p->has_letters |= is_word_code(code) && !is_digit_code(code);
    }
}

/* Parts the runs at wide spaces, and at the borders that are known by now. */
static void part_runs(struct grid *g, const struct ocr_line *runs, const struct row_member *members,
                      size_t count)
{
    g->phrase_count = g->line_count = 0;
    struct grid_line line = {0};
    for (size_t first = 0, end; first < count; first = end, line.first = line.end) {
        end = row_end(members, count, first, &line.box);
        for (size_t i = first; i < end; i++)
            add_phrases(g, &runs[members[i].index]);
        line.end = g->phrase_count;
        if (line.end > line.first)
            g->lines[g->line_count++] = line;
    }
    for (size_t i = 0; i < g->phrase_count; i++)
        g->box = box_union(g->box, g->phrases[i].box);
}

/* In a run that was matched to a choice, the text is not that of the characters. */
static size_t put_phrase(const struct phrase *p, char *out)
{
    if (p->end - p->first == p->run->char_count) {
        if (out)
            memcpy(out, p->run->text, strlen(p->run->text) + 1);
        return strlen(p->run->text);
    }
    size_t size = 0;
    for (const struct ocr_char *c = p->run->chars + p->first; c < p->run->chars + p->end; c++) {
        if (out)
            memcpy(out + size, c->text, strlen(c->text) + 1);
        size += strlen(c->text);
    }
    return size;
}

struct cell_draft {
    size_t size;
    char *end;
    const struct phrase *last;
};

static bool add_to_cell(struct ocr_word *cell, struct cell_draft *draft, const struct phrase *p,
                        struct pool *pool)
{
    if (!draft->last) {
        *cell = (struct ocr_word){draft->end = pool_alloc(pool, draft->size, 1), .score = 1};
        if (!cell->text)
            return false;
    } else if (2 * p->box.y1 < draft->last->box.y1 + draft->last->box.y2 ||
               *wrap_between(draft->last->run, p->run)) {
        *draft->end++ = ' ';
    }
    draft->end += put_phrase(p, draft->end);
    draft->last = p;
    cell->box = box_union(cell->box, p->box);
    for (size_t i = p->first; i < p->end; i++)
        cell->score = fminf(cell->score, p->run->chars[i].score);
    return true;
}

static bool fill_cells(const struct grid *g, struct pool *pool, struct ocr_cells *out)
{
    const size_t count = out->rows * out->columns;
    struct cell_draft *drafts = pool_alloc(g->scratch, count, sizeof *drafts);
    if (!drafts || !(out->items = pool_alloc(pool, count, sizeof *out->items)))
        return false;
    for (int writes = 0; writes < 2; writes++) {
        for (const struct grid_line *l = g->lines; l < g->lines + g->line_count; l++) {
            for (const struct phrase *p = g->phrases + l->first; p < g->phrases + l->end; p++) {
                const size_t at = l->row * out->columns + p->column;
                if (!writes)
                    drafts[at].size += put_phrase(p, NULL) + 1;
                else if (!add_to_cell(&out->items[at], &drafts[at], p, pool))
                    return false;
            }
        }
    }
    return true;
}

static bool make_grid(struct grid *g, const struct ocr_line *runs, size_t count)
{
    struct row_member *members = pool_alloc(g->scratch, count, sizeof *members);
    int *heights = pool_alloc(g->scratch, count, sizeof *heights);
    size_t chars = 0;
    for (size_t i = 0; members && heights && i < count; i++) {
        members[i] = (struct row_member){runs[i].band, .index = i};
        heights[i] = box_height(runs[i].band);
        chars += runs[i].char_count;
    }
    g->phrases = pool_alloc(g->scratch, chars, sizeof *g->phrases);
    g->lines = pool_alloc(g->scratch, count, sizeof *g->lines);
    if (!members || !heights || !g->phrases || !g->lines)
        return false;
    g->height = quantile_of(heights, count, 0.5);
    rows_sort(members, count);
    g->title = count > 1 && members[1].row > 0 ? &runs[members->index] : NULL;
    part_runs(g, runs, members, count);
    if (g->line_count == 0)
        return true;
    if (!(g->borders = pool_alloc(g->scratch, 2 * (size_t)box_width(g->box), sizeof *g->borders)))
        return false;
    grid_find_rules(g);
    part_runs(g, runs, members, count);
    if (!grid_find_gutters(g))
        return false;
    part_runs(g, runs, members, count);
    return grid_join_columns(g) && grid_find_rows(g);
}

int cells_find(const struct ocr_line *runs, size_t count, struct backdrop backdrop,
               struct pool *pool, struct ocr_cells *out, struct error *e)
{
    struct pool scratch = {0};
    struct grid grid = {backdrop, .scratch = &scratch};
    int status = make_grid(&grid, runs, count) ? 0 : fail_no_memory(e);
    *out = (struct ocr_cells){.rows = grid.rows, .columns = grid.border_count + 1};
    if (status == 0 && out->rows > MAX_CELLS / out->columns)
        status = fail(e, ERR_TOO_LARGE,
                      "the table has %zu rows of %zu cells; the limit is %d cells, so read it in "
                      "parts with 'area'",
                      out->rows, out->columns, MAX_CELLS);
    if (status == 0 && !fill_cells(&grid, pool, out))
        status = fail_no_memory(e);
    pool_free(&scratch);
    return status;
}
