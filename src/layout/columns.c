/* The units are sliced into strips, which white space parts right across. A gap beside a paragraph
 * is followed up and down the strips, and if it is a gutter, each side is ordered by itself. */
#include "layout/columns.h"

#include <stdlib.h>

#include "layout/flow.h"

enum { MAX_DEPTH = 12, GAPS_TRIED = 8 }; /* these bound the work at n log n */
#define NARROWEST_GUTTER 0.5
#define SECTION_GAP 4.0 /* white right across that ends any columns */
#define COLUMN_GAP 1.6  /* the most between a column's prose and a line that belongs with it */
#define LEVEL 0.3
#define ARTICLE 80 /* the length of prose that is worth parting from a list beside it */

struct unit_strip {
    size_t first, end; /* members */
    struct box box;
    struct strip_side {
        struct box box;
        int units;
        int length, prose; /* of all its runs, and of those in paragraphs */
    } sides[2];            /* of the gap at hand */
};

struct slicing {
    const struct sheet *sheet;
    struct row_member *members;
    struct unit_strip *strips;
    size_t strip_count;
};

/* Strips `first` to `end` - 1 have nothing between x1 and x2. */
struct gutter {
    int x1, x2;
    size_t first, end;
};

static bool has_both(const struct unit_strip *strip)
{
    return strip->sides[0].units > 0 && strip->sides[1].units > 0;
}

static bool has_prose(const struct unit_strip *strip)
{
    return strip->sides[0].prose > 0 || strip->sides[1].prose > 0;
}

static int gap_above(const struct unit_strip *strip)
{
    return strip->box.y1 - strip[-1].box.y2;
}

static bool are_level(const struct slicing *s, int a, int b)
{
    return abs(a - b) <= LEVEL * s->sheet->height;
}

/* Narrows the gutter to pass the strip, if it can, and notes what lies on each side. */
static bool pass_strip(const struct slicing *s, struct gutter *gutter, struct unit_strip *strip)
{
    struct gutter g = *gutter;
    strip->sides[0] = strip->sides[1] = (struct strip_side){0};
    for (size_t i = strip->first; i < strip->end; i++) {
        const struct sheet_unit *unit = &s->sheet->units[s->members[i].index];
        const bool is_right = unit->box.x1 - g.x1 > g.x2 - unit->box.x2;
        g.x1 = is_right ? g.x1 : MAX(g.x1, unit->box.x2);
        g.x2 = is_right ? MIN(g.x2, unit->box.x1) : g.x2;
        struct strip_side *side = &strip->sides[is_right];
        side->box = box_union(side->box, unit->box);
        side->units++;
        for (const struct placed *run = unit->runs; run < unit->runs + unit->count; run++) {
            const int length = MAX(box_width(run->box) / MAX(box_height(run->box), 1), 1);
            side->length += length;
            side->prose += unit->kind == PARAGRAPH ? length : 0;
        }
    }
    if (g.x2 - g.x1 < NARROWEST_GUTTER * s->sheet->height)
        return false;
    *gutter = g;
    return true;
}

static bool starts_section(const struct slicing *s, struct gutter g, const struct unit_strip *strip)
{
    const int height = s->sheet->height;
    const struct box between = {g.x1 - 2 * height, strip[-1].box.y2 + 1, g.x2 + 2 * height,
                                strip->box.y1};
    return gap_above(strip) > SECTION_GAP * height ||
           edges_across(s->sheet->backdrop, between, height) > 0;
}

/* Flowing columns leave no holes. Two sides that start level again after one of them has waited for
 * the other are a table's next row, or stand under a new heading. */
static void end_at_hole(const struct slicing *s, struct gutter *g, size_t seed)
{
    int bottoms[2] = {0};
    for (size_t i = seed; i < g->end; i++) {
        const struct strip_side *sides = s->strips[i].sides;
        if (i > seed && has_both(&s->strips[i]) && are_level(s, sides[0].box.y1, sides[1].box.y1) &&
            abs(bottoms[0] - bottoms[1]) > s->sheet->height * 3 / 4)
            g->end = i;
        for (int side = 0; side < 2; side++)
            bottoms[side] = sides[side].units ? sides[side].box.y2 : bottoms[side];
    }
}

/* Whether a strip without prose, below the columns, is the end of one rather than what follows. */
static bool trails_column(const struct slicing *s, struct gutter g, size_t index, int width)
{
    const struct unit_strip *strip = &s->strips[index];
    const int height = s->sheet->height, gap = gap_above(strip);
    if (gap > COLUMN_GAP * height)
        return false;
    if (has_both(strip) && are_level(s, strip->sides[0].box.y1, strip->sides[1].box.y1))
        return strip->sides[0].units == 1 && 3 * box_width(strip->sides[0].box) > 2 * width;
    const bool heads_next =
        index + 1 == g.end && g.end < s->strip_count && gap_above(strip + 1) <= gap + height / 2;
    return !heads_next || strip->sides[0].units == 0;
}

/* Leaves out the bars, headings and footers above and below two columns of prose. */
static void trim_to_prose(const struct slicing *s, struct gutter *g, size_t seed)
{
    size_t first = g->first, end = g->end;
    while (first < seed && !has_prose(&s->strips[first]))
        first++;
    while (end > seed + 1 && !has_prose(&s->strips[end - 1]))
        end--;
    for (int headed = 0; first > g->first; first--) {
        const struct unit_strip *above = &s->strips[first - 1];
        const struct box right = above->sides[1].box;
        const int height = s->sheet->height;
        headed += has_both(above);
        const bool is_far_right = above->sides[1].units > 0 &&
                                  right.x1 - s->strips[seed].sides[1].box.x1 >
                                      s->strips[seed].sides[1].box.x2 - right.x2 + 2 * height;
        if (gap_above(above + 1) > COLUMN_GAP * height || headed > 1 || is_far_right)
            break;
    }
    while (end < g->end && trails_column(s, *g, end, box_width(s->strips[seed].sides[0].box)))
        end++;
    g->first = first;
    g->end = end;
}

/* Whether one side is an article, and the other keeps its own step, unlike labels. */
static bool parts_sidebar(const struct slicing *s, struct gutter g, int main)
{
    int length = 0, prose = 0, labels = 0, beside = 0, between = 0;
    for (const struct unit_strip *strip = s->strips + g.first; strip < s->strips + g.end; strip++) {
        const struct strip_side *text = &strip->sides[main], *list = &strip->sides[!main];
        const struct box a = text->box, b = list->box;
        length += text->length;
        prose += text->prose - (text->units ? 0 : list->prose); /* as in a chat */
        if (!has_both(strip))
            between += list->units;
        else if (2 * box_height(b) < 3 * s->sheet->height &&
                 (are_level(s, a.y1, b.y1) || are_level(s, a.y2, b.y2) ||
                  are_level(s, (a.y1 + a.y2) / 2, (b.y1 + b.y2) / 2)))
            labels += list->units;
        else
            beside += list->units;
    }
    return prose >= ARTICLE && 2 * prose >= length && beside > 0 && beside + between > labels + 1;
}

static bool is_mostly_prose(const struct slicing *s, struct gutter g)
{
    int length = 0, prose = 0;
    for (const struct unit_strip *strip = s->strips + g.first; strip < s->strips + g.end; strip++) {
        length += strip->sides[0].length + strip->sides[1].length;
        prose += strip->sides[0].prose + strip->sides[1].prose;
    }
    return 5 * prose >= 3 * length;
}

/* Follows a gap of the strip `seed`, no higher than `top`. Returns whether it parts columns. */
static bool follow_gap(const struct slicing *s, struct gutter *g, size_t seed, size_t top)
{
    struct unit_strip *strips = s->strips;
    if (!pass_strip(s, g, &strips[seed]))
        return false;
    while (g->end < s->strip_count && !starts_section(s, *g, &strips[g->end]) &&
           pass_strip(s, g, &strips[g->end]))
        g->end++;
    while (g->first > top && !starts_section(s, *g, &strips[g->first]) &&
           pass_strip(s, g, &strips[g->first - 1]))
        g->first--;
    for (size_t i = seed; i < g->end; i++) {
        if (strips[i].sides[0].prose > 0 && strips[i].sides[1].prose > 0) {
            end_at_hole(s, g, i);
            trim_to_prose(s, g, i);
            return is_mostly_prose(s, *g);
        }
    }
    return parts_sidebar(s, *g, 0) || parts_sidebar(s, *g, 1);
}

/* The longest gutter through a strip. If there is none, `out->end` is where to look on. */
static bool find_gutter(const struct slicing *s, size_t seed, size_t top, struct gutter *out)
{
    struct row_member *members = s->members + s->strips[seed].first;
    const size_t count = s->strips[seed].end - s->strips[seed].first;
    strips_sort(members, count, ALONG_X, 0);
    struct gutter best = {0};
    struct box left = {0}, right;
    size_t resume = s->strip_count, tried = 0;
    bool after_prose = false;
    for (size_t first = 0, end; first < count && tried < GAPS_TRIED; first = end, left = right) {
        end = row_end(members, count, first, &right);
        bool is_prose = false;
        for (size_t i = first; i < end; i++)
            is_prose |= s->sheet->units[members[i].index].kind == PARAGRAPH;
        if (first > 0 && (is_prose || after_prose)) {
            struct gutter g = {left.x2, right.x1, seed, seed + 1};
            if (follow_gap(s, &g, seed, top) && g.end - g.first > best.end - best.first)
                best = g;
            resume = MIN(resume, g.end);
            tried++;
        }
        after_prose = is_prose;
    }
    *out = best.end ? best : (struct gutter){.end = tried ? resume : seed + 1};
    return best.end > 0;
}

/* Moves those left of the gutter to the front, and returns their number. */
static size_t part_at(struct row_member *members, size_t count, struct gutter gutter)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (members[i].box.x2 <= gutter.x1) {
            const struct row_member held = members[left];
            members[left++] = members[i];
            members[i] = held;
        }
    }
    return left;
}

static bool put_units(const struct sheet *sheet, struct row_member *members, size_t count,
                      int depth, struct placed **out)
{
    struct slicing s = {sheet, members, NULL,
                        strips_sort(members, count, ALONG_Y, -sheet->height / 4)};
    if (!(s.strips = pool_alloc(sheet->scratch, s.strip_count, sizeof *s.strips)))
        return false;
    for (size_t i = 0, first = 0; i < s.strip_count; first = s.strips[i++].end) {
        s.strips[i].first = first;
        s.strips[i].end = row_end(members, count, first, &s.strips[i].box);
    }
    size_t done = 0, top = 0; /* members that are out, and the first strip that is not */
    struct gutter gutter;
    for (size_t seed = 0; seed < s.strip_count && depth < MAX_DEPTH; seed = gutter.end) {
        if (!find_gutter(&s, seed, top, &gutter))
            continue;
        const size_t first = s.strips[gutter.first].first, end = s.strips[gutter.end - 1].end;
        const size_t middle = first + part_at(members + first, end - first, gutter);
        if (!flow_put(sheet, members + done, first - done, out) ||
            !put_units(sheet, members + first, middle - first, depth + 1, out) ||
            !put_units(sheet, members + middle, end - middle, depth + 1, out))
            return false;
        done = end;
        top = gutter.end;
    }
    return flow_put(sheet, members + done, count - done, out);
}

bool columns_put(const struct sheet *sheet, struct placed **out)
{
    struct row_member *members = pool_alloc(sheet->scratch, sheet->unit_count, sizeof *members);
    for (size_t i = 0; members && i < sheet->unit_count; i++)
        members[i] = (struct row_member){sheet->units[i].box, .index = i};
    return members && put_units(sheet, members, sheet->unit_count, 0, out);
}
