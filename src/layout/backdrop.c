#include "layout/backdrop.h"

#include <stdlib.h>
#include <string.h>

enum {
    EDGE_CONTRAST = 7, /* in some channel, of 255: the palest stripes of a table have about this */
    WALL_CONTRAST = 12,
    SAMPLES_ACROSS = 20,
    MISSES_ACROSS = 2, /* where other rules cross */
    FLAT_PIXELS = 32,  /* that are passed over at once */
};

static const uint8_t *pixel_at(struct backdrop b, int x, int y)
{
    return image_row(b.surface, y - b.area.y1) + (size_t)(x - b.area.x1) * b.surface->channels;
}

/* The largest change in a colour channel, with its sign. */
static int change(const uint8_t *from, const uint8_t *to, int channels)
{
    int most = to[0] - from[0];
    for (int c = 1; c < 3 && channels >= 3; c++)
        most = abs(to[c] - from[c]) > abs(most) ? to[c] - from[c] : most;
    return most;
}

/* 1 or -1 at an edge, and otherwise 0. */
static int edge_sign(struct backdrop b, int x, int y, int dx, int dy)
{
    const int step = change(pixel_at(b, x - dx, y - dy), pixel_at(b, x, y), b.surface->channels);
    return (step >= EDGE_CONTRAST) - (step <= -EDGE_CONTRAST);
}

bool edge_through_line(struct backdrop b, int x, struct box line)
{
    if (!b.surface || x <= b.area.x1 || x >= b.area.x2)
        return false;
    line = box_intersection(box_grown(line, 0, 1), b.area);
    if (box_height(line) <= 0)
        return false;
    const int sign = edge_sign(b, x, (line.y1 + line.y2) / 2, 1, 0);
    int misses = 0; /* where the rules above and below meet it */
    for (int y = line.y1; sign && y < line.y2 && misses <= 1; y++)
        misses += edge_sign(b, x, y, 1, 0) != sign;
    return sign && misses <= 1;
}

bool edge_between(struct backdrop b, struct box left, struct box right)
{
    const struct box line = {left.x1, MAX(left.y1, right.y1), right.x2, MIN(left.y2, right.y2)};
    const int slack = box_height(line) / 4; /* a box may take in the rule beside it */
    for (int x = left.x2 - slack; b.surface && x <= right.x1 + slack; x++)
        if (edge_through_line(b, x, line))
            return true;
    return false;
}

static bool runs_across(struct backdrop b, int x1, int x2, int y)
{
    int seen[3] = {0}, i = 0;
    for (; i < SAMPLES_ACROSS && i - MAX(seen[0], seen[2]) <= MISSES_ACROSS; i++) {
        const int x = x1 + (int)((int64_t)(x2 - x1) * (2 * i + 1) / (2 * SAMPLES_ACROSS));
        seen[1 + edge_sign(b, x, y, 0, 1)]++;
    }
    return SAMPLES_ACROSS - MAX(seen[0], seen[2]) <= MISSES_ACROSS;
}

int edges_across(struct backdrop b, struct box box, int apart)
{
    box = box_intersection(box, b.area);
    int count = 0;
    for (int y = MAX(box.y1, b.area.y1 + 1); b.surface && box.x1 < box.x2 && y < box.y2; y++) {
        if (runs_across(b, box.x1, box.x2, y)) {
            count++;
            y += apart;
        }
    }
    return count;
}

struct edge_list {
    struct box *items;
    int count, room, length, step;
    const struct image *surface;
};

/* A frame keeps its colour on the way down. Artwork and a stack of tiles do not. */
static bool is_steady(const struct edge_list *list, struct box edge)
{
    const int channels = list->surface->channels;
    int changes[2] = {0}, steps = 0;
    for (int y = edge.y1 + list->step; y < edge.y2; y += list->step, steps++) {
        for (int side = 0; side < 2; side++) {
            const size_t at = (size_t)(edge.x1 - side) * channels;
            changes[side] +=
                abs(change(image_row(list->surface, y - list->step) + at,
                           image_row(list->surface, y) + at, channels)) >= EDGE_CONTRAST;
        }
    }
    return MIN(changes[0], changes[1]) <= 2 + steps / 8;
}

static void keep_edge(struct edge_list *list, struct box edge)
{
    if (box_height(edge) < list->length || !is_steady(list, edge))
        return;
    if (list->count < list->room) {
        list->items[list->count++] = edge;
        return;
    }
    struct box *shortest = list->items;
    for (struct box *other = list->items; other < list->items + list->count; other++)
        shortest = box_height(*other) < box_height(*shortest) ? other : shortest;
    if (box_height(edge) > box_height(*shortest))
        *shortest = edge;
}

static int by_place(const void *left, const void *right)
{
    const struct box *a = left, *b = right;
    return a->x1 != b->x1 ? a->x1 - b->x1 : a->y1 - b->y1;
}

int edges_down(struct backdrop b, int step, int length, struct box *out, int room)
{
    const int width = b.surface->width, channels = b.surface->channels;
    struct edge_list list = {out, 0, room, length, step, b.surface};
    struct box *open = calloc(width, sizeof *open); /* the last edge in each column */
    if (!open)
        return -1;
    for (int y = step / 2; y < b.surface->height; y += step) {
        const uint8_t *row = image_row(b.surface, y);
        for (int from = 1; from < width; from += FLAT_PIXELS) {
            const int to = MIN(from + FLAT_PIXELS, width);
            const uint8_t *pixel = row + (size_t)from * channels;
            if (memcmp(pixel - channels, pixel, (size_t)(to - from) * channels) == 0)
                continue;
            for (int x = from; x < to; x++, pixel += channels) {
                if (abs(change(pixel - channels, pixel, channels)) < WALL_CONTRAST)
                    continue;
                /* It may miss a row, where what lies beside it has its own colour. */
                if (open[x].y2 == 0 || y - open[x].y2 >= 2 * step) {
                    keep_edge(&list, open[x]);
                    open[x] = (struct box){x, y, x + 1, 0};
                }
                open[x].y2 = y + 1;
            }
        }
    }
    for (int x = 0; x < width; x++)
        keep_edge(&list, open[x]);
    free(open);
    for (int i = 0; i < list.count; i++)
        out[i] = box_moved(out[i], b.area.x1, b.area.y1);
    qsort(out, list.count, sizeof *out, by_place);
    return list.count;
}
