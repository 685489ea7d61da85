#include "layout/flow.h"

#define BLOCK_GAP 3.0   /* between two rows: it always parts blocks */
#define UNEVEN_GAP 0.45 /* by which one that parts them is wider than those around it */

struct flowing {
    const struct sheet *sheet;
    struct row_member *rows; /* the runs that go row by row; `index` is into `runs` */
    size_t count;
    struct flow_run {
        const struct placed *run;
        size_t member;
    } * runs;
    struct flow_unit {
        size_t first_row, next; /* of a paragraph: the place in `rows` where it must go on */
        bool is_met, is_lifted, has_label;
    } * units;
    struct placed **out;
};

/* A paragraph stays in the rows if only its first line has neighbours, as a label's value does. */
static void lift_broken(struct flowing *f, const struct row_member *members)
{
    struct box box;
    for (size_t first = 0, end; first < f->count; first = end) {
        end = row_end(f->rows, f->count, first, &box);
        for (size_t i = first; i < end; i++) {
            const size_t member = f->runs[f->rows[i].index].member;
            struct flow_unit *unit = &f->units[member];
            if (!unit->is_met)
                *unit = (struct flow_unit){f->rows[i].row, end, .is_met = true};
            if (f->rows[i].row != unit->first_row)
                unit->is_lifted |= i != unit->next++;
            else
                unit->has_label |= f->runs[f->rows[first].index].member != member ||
                                   f->runs[f->rows[end - 1].index].member != member;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < f->count; i++) {
        const size_t member = f->runs[f->rows[i].index].member;
        struct flow_unit *unit = &f->units[member];
        unit->is_lifted |=
            f->sheet->units[members[member].index].kind == PARAGRAPH && !unit->has_label;
        if (!unit->is_lifted)
            f->rows[kept++] = f->rows[i];
    }
    f->count = kept;
}

static bool starts_block(struct box before, struct box above, struct box row, struct box below)
{
    const int height = MIN(box_height(above), box_height(row)), gap = row.y1 - above.y2;
    int usual = gap;
    if (!box_is_empty(before))
        usual = MIN(usual, above.y1 - before.y2);
    if (!box_is_empty(below))
        usual = MIN(usual, below.y1 - row.y2);
    return box_is_empty(above) || gap > BLOCK_GAP * height ||
           (2 * gap > height &&
            (gap - usual > UNEVEN_GAP * height || !are_of_one_size(above, row)));
}

static void put_rows(struct flowing *f, size_t first, size_t stop)
{
    struct box before = {0}, above = {0}, row;
    for (size_t end; first < stop; first = end, before = above, above = row) {
        struct box below = {0};
        end = row_end(f->rows, stop, first, &row);
        if (end < stop)
            row_end(f->rows, stop, end, &below);
        for (size_t i = first; i < end; i++) {
            struct placed *run = (*f->out)++;
            *run = *f->runs[f->rows[i].index].run;
            run->wraps &= i + 1 == end;
            run->starts_row = i == first;
            run->starts_block = i == first && starts_block(before, above, row, below) &&
                                (box_is_empty(above) || !run[-1].wraps);
        }
    }
}

/* Those that stand side by side: from the left, or from the right if all are vertical text. */
static void put_lifted(struct flowing *f, struct row_member *members, size_t count)
{
    const struct sheet_unit *units = f->sheet->units;
    bool from_right = true;
    for (size_t i = 0; i < count; i++)
        from_right &= units[members[i].index].kind == VERTICAL_ISLAND;
    for (struct row_member *m = members; from_right && m < members + count; m++)
        m->box = (struct box){-m->box.x2, m->box.y1, -m->box.x1, m->box.y2};
    strips_sort(members, count, ALONG_X, -f->sheet->height);
    struct box box;
    for (size_t first = 0, end; first < count; first = end) {
        end = row_end(members, count, first, &box);
        strips_sort(members + first, end - first, ALONG_Y, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const struct sheet_unit *unit = &units[members[i].index];
        for (size_t k = 0; k < unit->count; k++)
            (*f->out)[k] = unit->runs[k];
        (*f->out)->starts_block = true;
        *f->out += unit->count;
    }
}

/* Where in the rows, from `first` on, a strip of lifted units goes: after the rows beside it if
 * they start further left, and otherwise before them. */
static size_t place_of(const struct flowing *f, size_t first, struct box lifted)
{
    size_t place = first;
    struct box row;
    for (size_t end; first < f->count; first = end) {
        end = row_end(f->rows, f->count, first, &row);
        const int middle = (row.y1 + row.y2) / 2;
        if (middle >= lifted.y2)
            break;
        place = middle < lifted.y1 || row.x1 < lifted.x1 ? end : place;
    }
    return place;
}

bool flow_put(const struct sheet *sheet, struct row_member *members, size_t count,
              struct placed **out)
{
    struct pool *pool = sheet->scratch;
    size_t room = 0, lifted = 0, done = 0;
    for (size_t i = 0; i < count; i++)
        room += sheet->units[members[i].index].count;
    struct flowing f = {sheet, pool_alloc(pool, room, sizeof *f.rows),
                        .runs = pool_alloc(pool, room, sizeof *f.runs),
                        .units = pool_alloc(pool, count, sizeof *f.units), .out = out};
    if (!f.rows || !f.runs || !f.units)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct sheet_unit *unit = &sheet->units[members[i].index];
        f.units[i].is_lifted = unit->kind != LONE_RUN && unit->kind != PARAGRAPH;
        for (size_t k = 0; k < unit->count && !f.units[i].is_lifted; k++, f.count++) {
            f.runs[f.count] = (struct flow_run){&unit->runs[k], i};
            f.rows[f.count] = (struct row_member){unit->runs[k].ink, .index = f.count};
        }
    }
    rows_sort(f.rows, f.count);
    for (size_t i = 0; i < f.count; i++)
        f.rows[i].box = f.runs[f.rows[i].index].run->box;
    lift_broken(&f, members);
    for (size_t i = 0; i < count; i++)
        if (f.units[i].is_lifted)
            members[lifted++] = members[i];
    strips_sort(members, lifted, ALONG_Y, -sheet->height / 2);
    struct box strip;
    for (size_t first = 0, end; first < lifted; first = end) {
        end = row_end(members, lifted, first, &strip);
        const size_t place = place_of(&f, done, strip);
        put_rows(&f, done, place);
        put_lifted(&f, members + first, end - first);
        done = place;
    }
    put_rows(&f, done, f.count);
    return true;
}
