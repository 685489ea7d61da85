#include "locate/dbnet_boxes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "image/blobs.h"

/* These four are RapidOCR's, with which PP-OCR's models are known to work. */
#define CORE_PROBABILITY 0.3F
#define LEAST_MEAN_PROBABILITY 0.5
#define UNCLIP_RATIO 1.6  /* a core grows on each side by this times its area over its outline */
#define UPRIGHT_RATIO 1.5 /* a run so much taller than wide is read downward */
/* A core that fills less of its rectangle is no text. This also bounds the work on nested shapes.
 */
#define LEAST_FILL 0.25
/* A level box is taken unless it is this much larger than the smallest: the slant of a short core
 * is mostly chance, and level text is cut without blurring it. */
#define LEVEL_PREFERENCE 1.2
enum { MIN_TEXT_SIDE = 4 }; /* in pixels of the picture */

/* The points p with low.x <= p.along <= high.x, and likewise in y at a right angle to that. */
struct rectangle {
    struct corner along, low, high;
};

struct tracer {
    const struct image *map;
    struct blobs blobs;
    int *next_run; /* by run: the next one of its blob, or -1. A blob's tag is its first. */
    struct corner *outline, *hull;
};

static struct corner seen_along(struct corner p, struct corner along)
{
    return (struct corner){p.x * along.x + p.y * along.y, p.y * along.x - p.x * along.y};
}

static struct corner corner_of(const struct rectangle *r, int index)
{
    const struct corner p = {index == 1 || index == 2 ? r->high.x : r->low.x,
                             index < 2 ? r->low.y : r->high.y};
    return seen_along(p, (struct corner){r->along.x, -r->along.y});
}

static struct corner size_of(const struct rectangle *r)
{
    return (struct corner){r->high.x - r->low.x, r->high.y - r->low.y};
}

static double area_of(const struct rectangle *r)
{
    return size_of(r).x * size_of(r).y;
}

/* The blob's leftmost and rightmost point on each line between rows, in reading order. */
static int trace_outline(const struct tracer *t, const struct blob *blob)
{
    const int count = 2 * (box_height(blob->box) + 1);
    for (int i = 0, y = blob->box.y1; i < count; i += 2, y++) {
        t->outline[i] = (struct corner){INT_MAX, y};
        t->outline[i + 1] = (struct corner){0, y};
    }
    for (int i = blob->tag; i >= 0; i = t->next_run[i]) {
        const struct dark_span *run = &t->blobs.runs[i];
        struct corner *ends = t->outline + 2 * (size_t)(run->y - blob->box.y1);
        for (int edge = 0; edge < 2; edge++, ends += 2) {
            ends[0].x = MIN(ends[0].x, run->x1);
            ends[1].x = MAX(ends[1].x, run->x2);
        }
    }
    return count;
}

static bool turns_clockwise(struct corner a, struct corner b, struct corner c)
{
    return (b.x - a.x) * (c.y - b.y) > (b.y - a.y) * (c.x - b.x);
}

/* Down one side and up the other. Returns the count of corners; the first follows the last. */
static int convex_hull(const struct corner *points, int count, struct corner *hull)
{
    int size = 0;
    for (int i = 0, fixed = 1; i < 2 * count - 1; i++) {
        const struct corner p = points[i < count ? i : 2 * count - 2 - i];
        fixed = i == count ? size : fixed;
        while (size > fixed && !turns_clockwise(hull[size - 2], hull[size - 1], p))
            size--;
        hull[size++] = p;
    }
    return size - 1;
}

static struct rectangle enclose(const struct corner *hull, int count, struct corner along)
{
    struct rectangle r = {along, {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int i = 0; i < count; i++) {
        const struct corner p = seen_along(hull[i], along);
        r.low = (struct corner){MIN(r.low.x, p.x), MIN(r.low.y, p.y)};
        r.high = (struct corner){MAX(r.high.x, p.x), MAX(r.high.y, p.y)};
    }
    return r;
}

/* Of an edge's four directions, the one that points most nearly to the right. */
static struct corner direction_of(struct corner from, struct corner to)
{
    struct corner d = {to.x - from.x, to.y - from.y};
    if (fabs(d.y) > fabs(d.x))
        d = (struct corner){d.y, -d.x};
    const double length = copysign(hypot(d.x, d.y), d.x);
    return (struct corner){d.x / length, d.y / length};
}

/* The smallest rectangle has a side on the hull. */
static struct rectangle rectangle_around(const struct tracer *t, const struct blob *blob)
{
    const int count = convex_hull(t->outline, trace_outline(t, blob), t->hull);
    struct rectangle best = enclose(t->hull, count, (struct corner){1, 0});
    double least = area_of(&best) / LEVEL_PREFERENCE;
    for (int i = 0; i < count; i++) {
        const struct rectangle r =
            enclose(t->hull, count, direction_of(t->hull[i], t->hull[i + 1]));
        if (area_of(&r) < least) {
            best = r;
            least = area_of(&r);
        }
    }
    return best;
}

static double mean_probability(const struct image *map, const struct rectangle *r)
{
    const struct corner size = size_of(r);
    const int columns = (int)ceil(size.x), rows = (int)ceil(size.y);
    const struct corner back = {r->along.x, -r->along.y};
    int64_t sum = 0;
    for (int j = 0; j < rows; j++) {
        for (int i = 0; i < columns; i++) {
            const struct corner p =
                seen_along((struct corner){r->low.x + (i + 0.5) * size.x / columns,
                                           r->low.y + (j + 0.5) * size.y / rows},
                           back);
            const int x = (int)MIN(MAX(p.x, 0), map->width - 1);
            sum += 255 - image_row(map, (int)MIN(MAX(p.y, 0), map->height - 1))[x];
        }
    }
    return (double)sum / (255.0 * columns * rows);
}

static bool find_core(const struct tracer *t, const struct blob *blob, struct rectangle *core)
{
    if (MIN(box_width(blob->box), box_height(blob->box)) < DBNET_MIN_SIDE)
        return false;
    *core = rectangle_around(t, blob);
    return MIN(size_of(core).x, size_of(core).y) >= DBNET_MIN_SIDE &&
           (double)blob->area >= LEAST_FILL * area_of(core) &&
           mean_probability(t->map, core) >= LEAST_MEAN_PROBABILITY;
}

static struct rectangle unclip(struct rectangle r)
{
    const double by = UNCLIP_RATIO * area_of(&r) / (2 * (size_of(&r).x + size_of(&r).y));
    return (struct rectangle){
        r.along, {r.low.x - by, r.low.y - by}, {r.high.x + by, r.high.y + by}};
}

/* False if too little of it is left. */
static bool place(const struct rectangle *r, const struct image *map, int width, int height,
                  struct run *out)
{
    struct corner c[4];
    for (int i = 0; i < 4; i++) {
        c[i] = corner_of(r, i);
        c[i] = (struct corner){c[i].x * width / map->width, c[i].y * height / map->height};
        if (r->along.y == 0)
            c[i] = (struct corner){fmin(fmax(round(c[i].x), 0), width),
                                   fmin(fmax(round(c[i].y), 0), height)};
    }
    const double across = hypot(c[1].x - c[0].x, c[1].y - c[0].y);
    const double down = hypot(c[3].x - c[0].x, c[3].y - c[0].y);
    const struct corner along = {(c[1].x - c[0].x) / across, (c[1].y - c[0].y) / across};
    const struct corner middle = {(c[0].x + c[2].x) / 2, (c[0].y + c[2].y) / 2};
    *out = down >= UPRIGHT_RATIO * across
               ? (struct run){middle, {0 - along.y, along.x}, down, across, .sureness = 1}
               : (struct run){middle, along, across, down, .sureness = 1};
    return fmin(across, down) >= MIN_TEXT_SIDE;
}

static int tracer_open(struct tracer *t, struct error *e)
{
    if (blobs_find(t->map, dbnet_shade(CORE_PROBABILITY), &t->blobs, e) < 0)
        return -1;
    const size_t points = 2 * ((size_t)t->map->height + 1);
    t->next_run = calloc(MAX(t->blobs.run_count, 1), sizeof *t->next_run);
    t->outline = calloc(points, sizeof *t->outline);
    t->hull = calloc(2 * points, sizeof *t->hull);
    if (!t->next_run || !t->outline || !t->hull)
        return fail_no_memory(e);
    for (int i = 0; i < t->blobs.count; i++)
        t->blobs.items[i].tag = -1;
    for (int i = t->blobs.run_count - 1; i >= 0; i--) {
        struct blob *blob = &t->blobs.items[t->blobs.runs[i].blob];
        t->next_run[i] = blob->tag;
        blob->tag = i;
    }
    return 0;
}

static void tracer_close(struct tracer *t)
{
    blobs_free(&t->blobs);
    free(t->next_run);
    free(t->outline);
    free(t->hull);
}

int dbnet_boxes(const struct image *map, int width, int height, struct runs *out, struct error *e)
{
    struct tracer t = {.map = map};
    int status = tracer_open(&t, e);
    for (int i = 0; status == 0 && i < t.blobs.count; i++) {
        struct rectangle core;
        struct run run;
        if (!find_core(&t, &t.blobs.items[i], &core))
            continue;
        const struct rectangle text = unclip(core);
        if (place(&text, map, width, height, &run))
            status = runs_add(out, run, e);
    }
    tracer_close(&t);
    return status;
}
