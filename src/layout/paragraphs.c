/* Runs are joined into lines, and lines whose edges and spacing agree are stacked. A stack is cut
 * after each line that had room for the next word. What is left is a paragraph if it reads on from
 * line to line, which a list does not, and if its lines have no labels, as a table's do. */
#include "layout/paragraphs.h"

#include <stdlib.h>

#include "layout/row_index.h"
#include "layout/wording.h"
#include "text/words.h"

#define PLAIN_SPACE 0.5     /* a gap that never parts two columns */
#define STRETCHED_SPACE 4.0 /* the widest in justified text */
#define WIDEST_LEADING 1.1  /* the white between two lines of a paragraph */
#define UNEVEN_LEADING 0.25
#define SAME_EDGE 0.6
#define USUAL_INDENT 1.5
#define DEEPEST_INDENT 3.5
#define NARROWEST 6.0 /* paragraph */
#define LEVEL 0.2

struct text_line {
    struct box box;
    size_t first, count; /* among the members of the index of runs */
    struct wording wording;
    struct text_line *above, *below; /* in its stack, and later in its paragraph */
    struct text_line *beside[2];
    bool ends, is_prose, is_labelled;
};

struct typesetter {
    struct sheet *sheet;
    const struct placed *runs;
    struct row_index by_runs, by_lines;
    struct text_line *lines;
    size_t line_count;
};

/* How many runs in turn, above or below, start in the same gap: up to two. */
static int starts_in_gap(const struct row_index *index, struct row_member right, int gap_from,
                         enum vertical_way way)
{
    const int height = box_height(right.box), start = right.box.x1;
    int count = 0;
    for (; count < 2; count++) {
        right.box.x1 = start;
        const struct row_member *next = row_index_next(index, right, way, 3 * height);
        if (!next || next->box.x1 < gap_from + PLAIN_SPACE * height ||
            next->box.x1 > start + USUAL_INDENT * height)
            break;
        right = *next;
    }
    return count;
}

/* Whether the gap before a run is a space: the lines near by cover it, as they do no gutter. */
static bool follows_space(const struct typesetter *t, const struct row_member *right)
{
    const struct row_member *left = right - 1;
    const int height = box_height(right->box), gap = right->box.x1 - left->box.x2;
    if (left->row != right->row || gap > STRETCHED_SPACE * height ||
        !are_of_one_size(left->box, right->box) ||
        edge_between(t->sheet->backdrop, left->box, right->box))
        return false;
    if (gap <= PLAIN_SPACE * height)
        return true;
    struct row_member middle = *right;
    middle.box.x1 = left->box.x2 + gap / 2;
    middle.box.x2 = middle.box.x1 + 1;
    bool is_covered = false;
    int starts = 0;
    for (int way = LOOK_UP; way <= LOOK_DOWN; way += 2) {
        const struct row_member *cover = row_index_next(&t->by_runs, middle, way, 4 * height);
        is_covered |= cover && are_of_one_size(cover->box, right->box);
        starts += starts_in_gap(&t->by_runs, *right, left->box.x2, way);
    }
    return is_covered && starts < 2;
}

static void join_runs(struct typesetter *t)
{
    for (size_t i = 0; i < t->by_runs.count; i++) {
        const struct row_member *run = &t->by_runs.members[i];
        if (i == 0 || !follows_space(t, run))
            t->lines[t->line_count++] = (struct text_line){.first = i};
        struct text_line *line = &t->lines[t->line_count - 1];
        line->box = box_union(line->box, run->box);
        line->count++;
        wording_add(&line->wording, t->runs[run->index].line);
    }
}

static bool may_stack(const struct typesetter *t, struct box a, struct box b)
{
    const int height = MAX(box_height(a), box_height(b));
    const bool edges_agree = abs(a.x1 - b.x1) <= DEEPEST_INDENT * height ||
                             abs(a.x2 - b.x2) <= SAME_EDGE * height ||
                             abs(a.x1 + a.x2 - b.x1 - b.x2) <= 2 * SAME_EDGE * height;
    const struct box between = {MIN(a.x1, b.x1), a.y2 + 1, MAX(a.x2, b.x2), b.y1};
    return edges_agree && are_of_one_size(a, b) && box_width(a) >= NARROWEST * height / 2 &&
           edges_across(t->sheet->backdrop, between, height) == 0;
}

static void stack_lines(struct typesetter *t)
{
    const struct row_member *members = t->by_lines.members;
    for (const struct row_member *m = members; m < members + t->line_count; m++) {
        struct text_line *line = &t->lines[m->index];
        if (m > members && m[-1].row == m->row) {
            line->beside[0] = &t->lines[m[-1].index];
            line->beside[0]->beside[1] = line;
        }
        const struct row_member *next =
            row_index_next(&t->by_lines, *m, LOOK_DOWN, (int)(WIDEST_LEADING * box_height(m->box)));
        if (next && !t->lines[next->index].above && may_stack(t, m->box, next->box)) {
            line->below = &t->lines[next->index];
            line->below->above = line;
        }
    }
}

/* Twice the pixels from its middle to that of the line below. */
static int pitch_of(const struct text_line *line)
{
    return line->below->box.y1 + line->below->box.y2 - line->box.y1 - line->box.y2;
}

static bool is_full(const struct text_line *line)
{
    const struct text_line *next = line->below, *near = line;
    struct box column = line->box;
    for (int i = 0; i < 2 && near->above; i++)
        near = near->above;
    for (int i = 0; i < 5 && near; i++, near = near->below)
        column = box_union(column, near->box);
    const int height = box_height(line->box);
    const bool is_flush_left = line->box.x1 - column.x1 <= DEEPEST_INDENT * height;
    const int room =
        is_flush_left ? column.x2 - line->box.x2 : box_width(column) - box_width(line->box);
    const double word =
        (double)box_width(next->box) * next->wording.first_word / MAX(next->wording.length, 1);
    const bool reads_on =
        is_small_letter(next->wording.first) && !ends_sentence(line->wording.last);
    return room <= word + height || (reads_on && 3 * room <= box_width(column));
}

static bool ends_paragraph(const struct text_line *line)
{
    const struct text_line *next = line->below;
    const int height = box_height(line->box), slack = (int)(2 * UNEVEN_LEADING * height);
    if ((line->above && pitch_of(line) > pitch_of(line->above) + slack) ||
        (next->below && pitch_of(line) > pitch_of(next) + slack))
        return true;
    const bool is_indented = abs(next->box.x1 - line->box.x1) > SAME_EDGE * height && line->above &&
                             abs(line->above->box.x1 - line->box.x1) <= SAME_EDGE * height;
    return !is_full(line) || (is_indented && !is_small_letter(next->wording.first) &&
                              ends_sentence(line->wording.last));
}

struct prose_tally {
    int lines, width, height;
    int length, letters, units; /* the last are words, or pairs of Han and kana */
    int stops;
    int run_on;          /* breaks before a small letter, or after a comma or a hyphen */
    int open;            /* breaks that no sentence ends at */
    int flush;           /* open ones at the very margin, between characters that have no case */
    int labels, numbers; /* lines level with a neighbour that is no prose, and with a number */
    bool is_closed;
};

static void tally_label(struct prose_tally *tally, const struct text_line *line)
{
    bool has_label = false, has_number = false;
    for (int side = 0; side < 2; side++) {
        const struct text_line *other = line->beside[side];
        if (!other || other->is_prose ||
            abs(other->box.y1 + other->box.y2 - line->box.y1 - line->box.y2) >
                2 * LEVEL * box_height(line->box))
            continue;
        has_label = true;
        has_number |= other->wording.digits > other->wording.letters;
    }
    tally->labels += has_label;
    tally->numbers += has_number;
}

static struct prose_tally tally_of(const struct text_line *first)
{
    struct prose_tally t = {.height = box_height(first->box)};
    for (const struct text_line *line = first; line; line = line->below)
        t.width = MAX(t.width, box_width(line->box));
    for (const struct text_line *line = first; line; line = line->below) {
        const struct wording *w = &line->wording;
        t.lines++;
        t.length += w->length;
        t.letters += w->letters;
        t.stops += w->stops;
        t.is_closed = ends_sentence(w->last);
        tally_label(&t, line);
        if (!line->below)
            break;
        const uint32_t next = line->below->wording.first;
        const bool is_open = !t.is_closed && w->last != ':' && w->last != ';' && w->last != '{';
        t.units += w->words + w->unspaced / 2;
        t.open += is_open;
        t.run_on += is_open && (is_small_letter(next) || w->last == ',' || w->last == '-');
        t.flush += is_open && is_wide_code(next) && t.width - box_width(line->box) <= 2 * t.height;
    }
    return t;
}

static bool reads_as_prose(struct prose_tally t)
{
    const int breaks = t.lines - 1;
    if (breaks == 0 || t.width < NARROWEST * t.height || 2 * t.units < 5 * breaks ||
        4 * t.letters < 3 * t.length)
        return false;
    return 3 * t.run_on >= breaks || (t.is_closed && 2 * t.open >= breaks) ||
           (2 * t.flush >= breaks && (t.stops > 0 || t.width >= 3 * NARROWEST * t.height));
}

/* Sentences that plainly run on are prose even beside a list that keeps step with them. */
static bool is_table_column(struct prose_tally t)
{
    const bool runs_on = t.stops > 0 && 2 * t.run_on >= t.lines - 1;
    return 5 * (runs_on ? t.numbers : t.labels) >= 4 * t.lines;
}

static void judge_stacks(struct typesetter *t)
{
    struct text_line *const end = t->lines + t->line_count, *first;
    for (struct text_line *line = t->lines; line < end; line++)
        line->ends = line->below && ends_paragraph(line);
    for (struct text_line *line = t->lines; line < end; line++) {
        if (line->ends) {
            line->below->above = NULL;
            line->below = NULL;
        }
    }
    for (first = t->lines; first < end; first++)
        if (!first->above && reads_as_prose(tally_of(first)))
            for (struct text_line *line = first; line; line = line->below)
                line->is_prose = true;
    for (first = t->lines; first < end; first++)
        first->is_labelled = !first->above && first->is_prose && is_table_column(tally_of(first));
}

static void add_stack(struct typesetter *t, const struct text_line *first, struct placed **out)
{
    const bool is_paragraph = first->is_prose && !first->is_labelled;
    struct sheet_unit paragraph = {PARAGRAPH, .runs = *out};
    for (const struct text_line *line = first; line; line = line->below) {
        for (size_t i = 0; i < line->count; i++) {
            struct placed *run = (*out)++;
            *run = t->runs[t->by_runs.members[line->first + i].index];
            run->starts_row = i == 0;
            run->wraps = is_paragraph && i + 1 == line->count && line->below;
            if (!is_paragraph)
                sheet_add(t->sheet, (struct sheet_unit){LONE_RUN, run, 1, run->box});
        }
        paragraph.count += line->count;
        paragraph.box = box_union(paragraph.box, line->box);
    }
    if (is_paragraph)
        sheet_add(t->sheet, paragraph);
}

bool paragraphs_add(struct sheet *sheet, const struct placed *runs, size_t count)
{
    struct pool *pool = sheet->scratch;
    struct typesetter t = {sheet, runs, .lines = pool_alloc(pool, count, sizeof *t.lines)};
    struct row_member *of_runs = members_of(runs, count, pool);
    struct row_member *of_lines = pool_alloc(pool, count, sizeof *of_lines);
    struct placed *out = pool_alloc(pool, count, sizeof *out);
    if (!t.lines || !of_runs || !of_lines || !out ||
        !row_index_make(&t.by_runs, of_runs, count, pool))
        return false;
    join_runs(&t);
    for (size_t i = 0; i < t.line_count; i++)
        of_lines[i] = (struct row_member){t.lines[i].box, .index = i};
    if (!row_index_make(&t.by_lines, of_lines, t.line_count, pool))
        return false;
    stack_lines(&t);
    judge_stacks(&t);
    for (size_t i = 0; i < t.line_count; i++)
        if (!t.lines[i].above)
            add_stack(&t, &t.lines[i], &out);
    return true;
}
