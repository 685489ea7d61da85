#include "render/spacing.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layout/page_views.h"
#include "layout/wording.h"
#include "render/pitch.h"
#include "text/words.h"

/* In heights of a line. */
#define SAME_EDGE 0.3
#define WIDEST_INDENT 3.0
#define LOOSEST_PITCH 2.1 /* of lines of code with no blank ones between them */
#define SPACE_SHARE 0.56  /* of a mean character, in proportional type */
enum { MOST_BLANKS = 1000, MOST_SPACES = 4000 };

struct typing {
    const struct ocr_line *runs;
    struct row_member *members; /* row by row */
    size_t count, rows;
    int *columns; /* where each member starts */
    struct pitch pitch;
    int height;
    struct pool *pool;
};

static const struct ocr_line *run_at(const struct typing *t, size_t member)
{
    return &t->runs[t->members[member].index];
}

static bool starts_row(const struct typing *t, size_t member)
{
    return member == 0 || t->members[member].row != t->members[member - 1].row;
}

static int columns_of(const struct ocr_line *run)
{
    int columns = 0;
    for (size_t i = 0; i < run->char_count; i++)
        columns += columns_of_char(&run->chars[i]);
    return columns;
}

static int place_on_grid(const struct typing *t, const struct ocr_char *c)
{
    return (int)lround((pitch_start_of(t->pitch, c) - t->pitch.origin) / t->pitch.width);
}

static void place_fixed(struct typing *t)
{
    int least = INT_MAX;
    for (size_t i = 0; i < t->count; i++) {
        t->columns[i] = place_on_grid(t, run_at(t, i)->chars);
        least = MIN(least, t->columns[i]);
    }
    for (size_t i = 0; i < t->count; i++)
        t->columns[i] -= least;
    t->pitch.origin += least * t->pitch.width;
}

/* The pixels of one level, if all rows are indented by whole levels; else 0. `edges` is sorted. */
static double indent_of(const struct typing *t, const struct row_member *edges)
{
    double step = 0, deepest = 0;
    for (size_t i = 0; i < t->count; i++) {
        const int x = edges[i].box.x1 - edges->box.x1;
        if (!starts_row(t, edges[i].index) || edges[i].row == 0)
            continue;
        const double levels = step > 0 ? fmax(round(x / step), 1) : 1;
        if ((step > 0 && fabs(x - levels * step) > step / 3) || levels > deepest + 2)
            return 0;
        deepest = levels;
        step = x / levels;
    }
    return step <= WIDEST_INDENT * t->height ? step : 0;
}

/* Runs with one left edge start in one column, which lies past the text before any of them. */
static bool place_proportional(struct typing *t)
{
    struct row_member *edges = pool_alloc(t->pool, t->count, sizeof *edges);
    if (!edges)
        return false;
    for (size_t i = 0; i < t->count; i++) {
        const int x = run_at(t, i)->chars->box.x1;
        edges[i] = (struct row_member){{x, 0, x + 1, 1}, .index = i};
    }
    strips_sort(edges, t->count, ALONG_X, INT_MAX);
    for (size_t i = 1, first = 0; i < t->count; i++) {
        first = edges[i].box.x1 - edges[first].box.x1 > SAME_EDGE * t->height ? i : first;
        edges[i].row = first;
    }
    const double indent = indent_of(t, edges), spaces = indent / (SPACE_SHARE * t->pitch.width);
    const int per_level = spaces < 2.9 ? 2 : spaces < 6 ? 4 : 8;
    struct box edge;
    for (size_t first = 0, end; first < t->count; first = end) {
        end = row_end(edges, t->count, first, &edge);
        const double x = (edge.x1 + edge.x2 - 1) / 2.0 - edges->box.x1;
        int column = first == 0 ? 0 : (int)lround(x / t->pitch.width);
        for (size_t i = first; i < end; i++) {
            const size_t member = edges[i].index;
            if (!starts_row(t, member))
                column =
                    MAX(column, t->columns[member - 1] + columns_of(run_at(t, member - 1)) + 1);
        }
        for (size_t i = first; i < end; i++)
            t->columns[edges[i].index] = indent > 0 && starts_row(t, edges[i].index)
                                             ? per_level * (int)lround(x / indent)
                                             : column;
    }
    return true;
}

static void move_to(struct buffer *out, int *column, int wanted)
{
    const int spaces = MIN(MAX(wanted - *column, out->size > 0), MOST_SPACES);
    buffer_printf(out, "%*s", spaces, "");
    *column += spaces;
}

/* On a grid, a space is as wide as it stands. Text that is not the characters' in their order, as
 * after a choice or from the right, is put whole. */
static void put_run(const struct typing *t, const struct ocr_line *run, struct buffer *out,
                    int *column)
{
    const char *rest = run->text;
    for (const struct ocr_char *c = run->chars; c < run->chars + run->char_count; c++) {
        const size_t size = strlen(c->text);
        if (strncmp(rest, c->text, size) != 0) {
            *column += (int)(run->chars + run->char_count - c);
            break;
        }
        rest += size;
        if (t->pitch.is_fixed && is_space_code(code_of(c)) &&
            c + 1 < run->chars + run->char_count) {
            const int skipped = c > run->chars ? place_on_grid(t, c + 1) - place_on_grid(t, c - 1) -
                                                     columns_of_char(c - 1)
                                               : 0;
            move_to(out, column, MIN(place_on_grid(t, c + 1), *column + skipped));
        } else {
            buffer_append(out, c->text, size);
            *column += columns_of_char(c);
        }
    }
    buffer_puts(out, rest);
}

static bool count_blanks(const struct typing *t, struct spaced_row *rows)
{
    int *steps = pool_alloc(t->pool, t->rows, sizeof *steps); /* twice the pixels */
    size_t count = 0;
    struct box above = {0}, row;
    for (size_t first = 0, end; steps && first < t->count; first = end, above = row) {
        end = row_end(t->members, t->count, first, &row);
        const int step = first > 0 ? row.y1 + row.y2 - above.y1 - above.y2 : 0;
        rows[t->members[first].row].blanks_before = step;
        if (2 * step >= 3 * t->height)
            steps[count++] = step;
    }
    const int low = quantile_of(steps, count, 0.15);
    size_t single = 0;
    while (single < count && 4 * steps[single] <= 5 * low)
        single++;
    double pitch = count ? steps[single / 2] : 2 * t->height;
    if (t->pitch.is_fixed && pitch > 2 * LOOSEST_PITCH * t->height)
        pitch /= 2;
    for (size_t i = 1; i < t->rows; i++)
        rows[i].blanks_before =
            MIN(MAX((int)lround(rows[i].blanks_before / pitch) - 1, 0), MOST_BLANKS);
    return steps;
}

static bool type_rows(const struct typing *t, struct spaced_row *rows)
{
    struct buffer text = {0};
    struct spaced_row *row = rows;
    for (size_t first = 0, end; first < t->count; first = end, row++) {
        int column = 0;
        text.size = 0;
        row->score = 1;
        end = row_end(t->members, t->count, first, &(struct box){0});
        for (size_t i = first; i < end; i++) {
            move_to(&text, &column, t->columns[i]);
            put_run(t, run_at(t, i), &text, &column);
            row->box = box_union(row->box, run_at(t, i)->box);
            row->score = fminf(row->score, run_at(t, i)->score);
        }
        row->text = pool_strndup(t->pool, text.data, text.size);
        text.failed |= !row->text;
    }
    const bool failed = text.failed;
    buffer_free(&text);
    return !failed;
}

struct spaced_row *spacing_rows(const struct ocr_line *runs, size_t count, struct pool *pool,
                                size_t *row_count)
{
    struct typing t = {runs, view_members(runs, count, true, pool), count,
                       .columns = pool_alloc(pool, count, sizeof *t.columns), .pool = pool};
    struct spaced_row *rows = pool_alloc(pool, count, sizeof *rows);
    int *heights = pool_alloc(pool, count, sizeof *heights);
    *row_count = 0;
    if (!t.members || !t.columns || !rows || !heights || count == 0)
        return count == 0 ? rows : NULL;
    *row_count = t.rows = t.members[count - 1].row + 1;
    if (is_mostly_turned(runs, count)) { /* plain text has no places for that */
        for (size_t i = 1; i < count; i++)
            rows[t.members[i].row].blanks_before |= runs[i].block != runs[i - 1].block;
        return type_rows(&t, rows) ? rows : NULL;
    }
    for (size_t i = 0; i < count; i++)
        heights[i] = box_height(runs[i].band);
    t.height = quantile_of(heights, count, 0.5);
    t.pitch = pitch_of_runs(runs, count);
    if (t.pitch.is_fixed)
        place_fixed(&t);
    else if (!place_proportional(&t))
        return NULL;
    return type_rows(&t, rows) && count_blanks(&t, rows) ? rows : NULL;
}

void spacing_put(struct buffer *out, const struct ocr_line *runs, size_t count)
{
    struct pool pool = {0};
    size_t row_count;
    const struct spaced_row *rows = spacing_rows(runs, count, &pool, &row_count);
    out->failed |= !rows;
    for (size_t i = 0; rows && i < row_count; i++) {
        for (int k = 0; i > 0 && k <= rows[i].blanks_before; k++)
            buffer_puts(out, "\n");
        buffer_puts(out, rows[i].text);
    }
    pool_free(&pool);
}
