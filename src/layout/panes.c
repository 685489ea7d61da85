/* A wall is a long upright edge. A bay lies between two walls that a top or a bottom joins, and a
 * pane is a row of bays: a ruled table is one pane, and so is a window with a sidebar. */
#include "layout/panes.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MAX_WALLS = 96,
    LEAST_HEIGHT = 4,
    LEAST_WIDTH = 9,
    PLAIN_WIDTH = 18, /* the least without a title bar */
    TITLE_BAR = 3,    /* the most that one is high */
    WALL_PIXELS = 4,  /* two edges that are closer are the sides of one */
};

struct wall_survey {
    const struct sheet *sheet;
    const struct placed *runs;
    size_t count;
    int slack; /* pixels by which a wall's end may be off, for sampling and round corners */
    struct box walls[MAX_WALLS];
    int wall_count;
    struct pane {
        struct box box;
        bool is_whole; /* nothing hides a part of its sides */
    } panes[2 * MAX_WALLS];
    int pane_count;
};

static bool is_joined_at(const struct wall_survey *s, int x1, int x2, int y)
{
    for (const struct box *wall = s->walls; wall < s->walls + s->wall_count; wall++)
        if (wall->x1 > x1 + s->slack && wall->x1 < x2 - s->slack && wall->y1 < y - s->slack &&
            wall->y2 > y + s->slack)
            return false; /* what lies beyond that wall is another's */
    const int corner = MIN(s->slack, (x2 - x1) / 4);
    const struct box between = {x1 + corner, y - s->slack, x2 - corner, y + s->slack};
    return x2 - x1 <= WALL_PIXELS || edges_across(s->sheet->backdrop, between, 2 * s->slack) > 0;
}

/* Text near the top, and an edge right across below it. */
static bool has_title_bar(const struct wall_survey *s, struct box pane)
{
    const int height = s->sheet->height;
    struct box below = {pane.x1, INT_MAX, pane.x2, pane.y1 + TITLE_BAR * height};
    for (size_t i = 0; i < s->count; i++)
        if (pane_holds(pane, s->runs[i].box))
            below.y1 = MIN(below.y1, s->runs[i].ink.y2);
    return box_width(pane) >= LEAST_WIDTH * height && below.y1 < below.y2 &&
           edges_across(s->sheet->backdrop, below, TITLE_BAR * height) > 0;
}

static bool is_closed_at(const struct wall_survey *s, struct box pane, int y)
{
    const struct box area = s->sheet->backdrop.area;
    const struct box end = {pane.x1 + s->slack, y - s->slack, pane.x2 - s->slack, y + s->slack};
    return y - area.y1 <= s->slack || area.y2 - y <= s->slack ||
           edges_across(s->sheet->backdrop, end, 2 * s->slack) > 0;
}

/* Whether most runs of the emptier pane are level with one of the other, as in a table. The runs
 * are sorted from the top. */
static bool share_rows(const struct wall_survey *s, struct box left, struct box right)
{
    size_t held[2] = {0}, level = 0;
    const struct box *last[2] = {NULL, NULL};
    for (size_t i = 0; i < s->count; i++) {
        const struct box *run = &s->runs[i].box;
        const int side = pane_holds(right, *run), near = box_height(*run) / 4;
        if ((!side && !pane_holds(left, *run)) || (last[side] && run->y1 - last[side]->y1 <= near))
            continue;
        held[side]++;
        level += last[!side] && run->y1 - last[!side]->y1 <= near;
        last[side] = run;
    }
    return 4 * level >= 3 * MIN(held[0], held[1]);
}

/* Windows that touch have only their title bars, and rows of their own, to tell them apart. */
static bool are_two_windows(const struct wall_survey *s, struct box left, struct box right)
{
    return abs(left.y1 - right.y1) <= s->slack && has_title_bar(s, left) &&
           has_title_bar(s, right) && !share_rows(s, left, right);
}

static void add_bay(struct wall_survey *s, struct box left, struct box right)
{
    const struct box area = s->sheet->backdrop.area, bay = box_union(left, right);
    const bool same_top = abs(left.y1 - right.y1) <= s->slack;
    const bool same_bottom = abs(left.y2 - right.y2) <= s->slack;
    const bool is_tile = bay.y1 - area.y1 <= s->slack && area.y2 - bay.y2 <= s->slack;
    if (!(same_top && is_joined_at(s, left.x1, right.x1, bay.y1)) &&
        !(same_bottom && is_joined_at(s, left.x1, right.x1, bay.y2)) &&
        !(is_tile && same_top && same_bottom && has_title_bar(s, bay)))
        return;
    for (struct pane *p = s->panes; p < s->panes + s->pane_count; p++) {
        if (abs(p->box.x2 - bay.x1) <= WALL_PIXELS && p->box.y1 <= left.y1 + s->slack &&
            p->box.y2 >= left.y2 - s->slack &&
            (box_height(left) < box_height(p->box) - s->slack ||
             !are_two_windows(s, p->box, bay))) {
            p->box = box_union(p->box, bay);
            p->is_whole = box_height(right) >= box_height(p->box) - 2 * s->slack;
            return;
        }
    }
    if (s->pane_count < (int)COUNT_OF(s->panes))
        s->panes[s->pane_count++] = (struct pane){bay, same_top && same_bottom};
}

/* The next wall in a direction that shares an end with it, or else the picture's side. */
static struct box partner_of(const struct wall_survey *s, int index, int direction)
{
    const struct box wall = s->walls[index], area = s->sheet->backdrop.area;
    for (int i = index + direction; i >= 0 && i < s->wall_count; i += direction)
        if (s->walls[i].x1 != wall.x1 && (abs(s->walls[i].y1 - wall.y1) <= s->slack ||
                                          abs(s->walls[i].y2 - wall.y2) <= s->slack))
            return s->walls[i];
    return box_moved(wall, direction > 0 ? area.x2 - wall.x2 : area.x1 - wall.x1, 0);
}

static bool is_window(const struct wall_survey *s, const struct pane *pane)
{
    for (const struct pane *p = s->panes; p < s->panes + s->pane_count; p++) {
        const struct box outer = box_grown(p->box, s->slack, s->slack), inner = pane->box;
        const int larger =
            box_width(p->box) + box_height(p->box) - box_width(inner) - box_height(inner);
        if ((larger > 0 || (larger == 0 && p < pane)) && outer.x1 <= inner.x1 &&
            outer.y1 <= inner.y1 && outer.x2 >= inner.x2 && outer.y2 >= inner.y2)
            return false;
    }
    struct box text = {0};
    for (size_t i = 0; i < s->count; i++)
        if (pane_holds(pane->box, s->runs[i].box))
            text = box_union(text, s->runs[i].box);
    const struct box box = pane->box;
    const int height = s->sheet->height;
    if (box_height(text) < 2 * height)
        return false;
    const int closed = is_closed_at(s, box, box.y1) + is_closed_at(s, box, box.y2);
    return has_title_bar(s, box) ? closed >= 1 + pane->is_whole
                                 : closed == 2 && box_width(box) >= PLAIN_WIDTH * height;
}

static bool any_side_by_side(const struct box *panes, int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < i; k++)
            if (box_height(box_intersection(panes[i], panes[k])) > 0)
                return true;
    return false;
}

int panes_find(const struct sheet *sheet, const struct placed *runs, size_t count,
               struct box panes[MAX_PANES])
{
    const struct box area = sheet->backdrop.area;
    const int height = sheet->height, step = MAX(height / 2, 4);
    if (!sheet->backdrop.surface || count < 4 || box_height(area) < LEAST_HEIGHT * height ||
        box_width(area) < 2 * LEAST_WIDTH * height)
        return 0;
    struct wall_survey s = {sheet, runs, count, .slack = 2 * step};
    s.wall_count = edges_down(sheet->backdrop, step, LEAST_HEIGHT * height, s.walls, MAX_WALLS);
    for (int i = 0; i < s.wall_count; i++) {
        const struct box before = partner_of(&s, i, -1);
        if (before.x1 == area.x1)
            add_bay(&s, before, s.walls[i]);
        add_bay(&s, s.walls[i], partner_of(&s, i, 1));
    }
    int found = 0;
    for (int whole = 1; whole >= 0; whole--)
        for (int i = 0; i < s.pane_count && found < MAX_PANES; i++)
            if (s.panes[i].is_whole == whole && is_window(&s, &s.panes[i]))
                panes[found++] = s.panes[i].box;
    const bool are_several = any_side_by_side(panes, found);
    for (int i = 0; i < found; i++)
        panes[i] = box_grown(panes[i], 0, step); /* to the ends that the sampling missed */
    return s.wall_count < 0 ? -1 : are_several ? found : 0;
}
