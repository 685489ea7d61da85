#include "layout/page.h"

#include <string.h>

#include "layout/bearing.h"
#include "layout/columns.h"
#include "layout/furigana.h"
#include "layout/panes.h"
#include "layout/paragraphs.h"

/* In thicknesses of a line: how far apart the turned runs of one island may be. */
#define ISLAND_REACH_ACROSS 2.5
#define ISLAND_REACH_ALONG 0.75

static bool arrange(struct sheet sheet, struct placed *runs, size_t *count, bool may_have_panes);

static bool is_turned(const struct placed *run)
{
    return !run->is_turned && (run->line->vertical || run->line->slanted);
}

static int thickness_of(const struct placed *run)
{
    return is_turned(run) ? (int)ceil(run->line->run.thickness) : box_height(run->box);
}

/* Lays the runs out as a sheet of their own, which is an island on this one. */
static bool add_island(struct sheet *sheet, struct sheet_unit island, const struct corner *bearing)
{
    struct sheet inner = *sheet;
    for (size_t i = 0; i < island.count; i++)
        island.box = box_union(island.box, island.runs[i].box);
    if (bearing) {
        inner.backdrop.surface = NULL;
        bearing_turn(*bearing, island.runs, island.count);
    }
    if (!arrange(inner, island.runs, &island.count, false))
        return false;
    if (island.count > 0)
        sheet_add(sheet, island);
    return true;
}

/* Moves a run to the end of the first `*count`, and counts it out of them. */
static void set_aside(struct placed *runs, size_t *count, size_t index)
{
    const struct placed held = runs[index];
    runs[index] = runs[--*count];
    runs[*count] = held;
}

/* Each of these takes its runs out of the `*count`. */
static bool add_panes(struct sheet *sheet, struct placed *runs, size_t *count)
{
    struct box panes[MAX_PANES];
    const int found = panes_find(sheet, runs, *count, panes);
    for (int p = 0; p < found; p++) {
        const size_t end = *count;
        for (size_t i = end; i-- > 0;)
            if (pane_holds(panes[p], runs[i].box))
                set_aside(runs, count, i);
        if (!add_island(sheet, (struct sheet_unit){ISLAND, runs + *count, end - *count, panes[p]},
                        NULL))
            return false;
    }
    return found >= 0;
}

/* A lone character shows no direction, and goes with the turned runs near it. */
static bool may_be_turned(const struct placed *run)
{
    return is_turned(run) || (!run->is_turned && run->line->char_count <= 2 &&
                              2 * box_width(run->box) <= 3 * box_height(run->box));
}

static bool add_cluster(struct sheet *sheet, struct placed *cluster, size_t size,
                        struct placed *runs, size_t *count)
{
    size_t vertical = 0, slanted = 0;
    for (size_t i = 0; i < size; i++) {
        vertical += cluster[i].line->vertical;
        slanted += cluster[i].line->slanted;
    }
    struct corner bearing = DOWNWARD;
    if (vertical > 0 || (slanted > 1 && bearing_of_most(cluster, size, &bearing)))
        return add_island(
            sheet, (struct sheet_unit){vertical ? VERTICAL_ISLAND : ISLAND, cluster, .count = size},
            &bearing);
    memcpy(runs + *count, cluster, size * sizeof *runs);
    *count += size;
    return true;
}

static bool add_turned(struct sheet *sheet, struct placed *runs, size_t *count)
{
    const size_t all = *count;
    bool any = false;
    for (size_t i = 0; i < all; i++)
        any |= is_turned(&runs[i]);
    for (size_t i = all; any && i-- > 0;)
        if (may_be_turned(&runs[i]))
            set_aside(runs, count, i);
    const size_t size = all - *count;
    struct row_member *members = members_of(runs + *count, size, sheet->scratch);
    struct placed *sorted = pool_alloc(sheet->scratch, size, sizeof *sorted);
    const struct placed *aside = pool_copy(sheet->scratch, runs + *count, size * sizeof *runs);
    if (!members || !sorted || !aside)
        return false;
    strips_sort(members, size, ALONG_Y, (int)(ISLAND_REACH_ALONG * sheet->height));
    struct box box;
    for (size_t first = 0, tier_end; first < size; first = tier_end) {
        tier_end = row_end(members, size, first, &box);
        strips_sort(members + first, tier_end - first, ALONG_X,
                    (int)(ISLAND_REACH_ACROSS * sheet->height));
        for (size_t end; first < tier_end; first = end) {
            end = row_end(members, tier_end, first, &box);
            for (size_t i = first; i < end; i++)
                sorted[i] = aside[members[i].index];
            if (!add_cluster(sheet, sorted + first, end - first, runs, count))
                return false;
        }
    }
    return true;
}

/* Puts the runs in reading order. Furigana leave them, and so there may be fewer. */
static bool arrange(struct sheet sheet, struct placed *runs, size_t *count, bool may_have_panes)
{
    size_t left = *count;
    struct placed *loose = pool_copy(sheet.scratch, runs, left * sizeof *runs), *out = runs;
    int *heights = pool_alloc(sheet.scratch, left, sizeof *heights);
    sheet.units = pool_alloc(sheet.scratch, left, sizeof *sheet.units);
    sheet.unit_count = 0;
    if (!loose || !heights || !sheet.units)
        return false;
    struct corner bearing;
    if (bearing_of_most(loose, left, &bearing)) {
        bearing_turn(bearing, loose, left);
        sheet.backdrop.surface = NULL;
    }
    for (size_t i = 0; i < left; i++)
        heights[i] = thickness_of(&loose[i]);
    sheet.height = quantile_of(heights, left, 0.5);
    if ((may_have_panes && !add_panes(&sheet, loose, &left)) || !add_turned(&sheet, loose, &left) ||
        !furigana_take(&sheet, loose, &left) || !paragraphs_add(&sheet, loose, left) ||
        !columns_put(&sheet, &out))
        return false;
    *count = out - runs;
    return true;
}

static void number_runs(const struct sheet *sheet, const struct placed *placed, size_t count,
                        struct ocr_line *runs)
{
    for (size_t i = 0, row = 0, block = 0; i < count; i++) {
        const struct placed *p = &placed[i];
        runs[i] = *p->line;
        runs[i].band = p->is_turned ? bearing_place(p->line).box : p->box;
        runs[i].source = p->line - sheet->lines;
        runs[i].row = row += i > 0 && p->starts_row;
        runs[i].block = block += i > 0 && p->starts_block;
        runs[i].wraps = p->wraps;
        runs[i].after_rule =
            !p->starts_row && !p->is_turned && edge_between(sheet->backdrop, p[-1].box, p->box);
    }
}

/* `members` has all the lines, row by row. */
static bool attach_furigana(const struct sheet *sheet, const struct row_member *members,
                            size_t line_count, struct ocr_line *runs, size_t count,
                            struct pool *pool)
{
    struct ocr_line **run_of = pool_alloc(sheet->scratch, line_count, sizeof(struct ocr_line *));
    struct ocr_word *words = pool_alloc(pool, line_count - count, sizeof *words);
    if (!run_of || !words)
        return false;
    for (size_t i = 0; i < count; i++)
        run_of[runs[i].source] = &runs[i];
    for (size_t i = 0; i < line_count; i++)
        if (sheet->base[i])
            run_of[sheet->base[i] - sheet->lines]->ruby_count++;
    for (size_t i = 0; i < count; i++) {
        runs[i].ruby = words;
        words += runs[i].ruby_count;
        runs[i].ruby_count = 0;
    }
    for (size_t i = 0; i < line_count; i++) {
        const struct ocr_line *small = &sheet->lines[members[i].index];
        const struct ocr_line *base = sheet->base[members[i].index];
        struct ocr_line *run = base ? run_of[base - sheet->lines] : NULL;
        if (run)
            run->ruby[run->ruby_count++] = (struct ocr_word){small->text, small->score, small->box};
    }
    return true;
}

static bool make_page(struct sheet sheet, size_t count, struct pool *pool, struct page *page)
{
    struct row_member *members = pool_alloc(sheet.scratch, count, sizeof *members);
    struct placed *placed = pool_alloc(sheet.scratch, count, sizeof *placed);
    struct ocr_line *runs = pool_alloc(pool, count, sizeof *runs);
    sheet.base = pool_alloc(sheet.scratch, count, sizeof(struct ocr_line *));
    if (!members || !placed || !runs || !sheet.base)
        return false;
    for (size_t i = 0; i < count; i++)
        members[i] = (struct row_member){run_bounds(&sheet.lines[i].run), .index = i};
    *page = (struct page){runs, count, rows_sort(members, count)};
    for (size_t i = 0; i < count; i++)
        placed[i] = bearing_place(&sheet.lines[members[i].index]);
    if (count > 1 && !arrange(sheet, placed, &page->count, true))
        return false;
    number_runs(&sheet, placed, page->count, runs);
    return attach_furigana(&sheet, members, count, runs, page->count, pool);
}

int page_make(const struct ocr_line *lines, size_t count, struct backdrop backdrop,
              struct pool *pool, struct page *page, struct error *e)
{
    struct pool scratch = {0};
    const bool made =
        make_page((struct sheet){backdrop, .lines = lines, .scratch = &scratch}, count, pool, page);
    pool_free(&scratch);
    return made ? 0 : fail_no_memory(e);
}
