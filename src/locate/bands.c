#include "locate/bands.h"

#include <math.h>
#include <stdlib.h>

#include "image/blobs.h"

/* As the detector learnt them; see training/detector/. */
#define UNIT_HEIGHT 16.0
#define BAND_INSET 0.1  /* of the run's thickness, at each end */
#define BAND_WIDTH 0.44 /* the same */

enum { HEIGHT_CODE_OF_UNIT = 96, HEIGHT_CODES_PER_NAT = 48 };

#define IN_BAND 0.35F       /* the least chance of a cell */
#define SURE_SOMEWHERE 0.4F /* the least chance of a band's best cell */
/* These are in thicknesses of the run. */
#define THINNEST_BAND 0.2
#define LEAST_RISE 0.35 /* from end to end; a run that rises less is level */
#define SHORTEST_SLOPED 2.0
#define SHARED_ROWS 0.65
#define SHORTEST_COLUMN 1.5
#define COLUMN_GAP 3.5 /* times that of a row: a comma and a bracket leave over a square empty */

uint8_t band_doubt_code(float logit)
{
    enum { NEXT_TO_NOTHING = -6 };
    return logit > NEXT_TO_NOTHING ? (uint8_t)(255 / (1 + expf(logit))) : 255;
}

uint8_t band_height_code(float log_height)
{
    float code = HEIGHT_CODE_OF_UNIT + HEIGHT_CODES_PER_NAT * log_height + 0.5F;
    return code > 0 ? (uint8_t)MIN(code, 255) : 0;
}

/* Sums over a band's cells, each weighted by its chance. Places are from its box's corner. */
struct band_sums {
    double weight, x, y, xx, xy, yy, height;
    int best;
};

static void add_cells(const struct image *doubts, const struct image *heights,
                      const struct dark_span *cells, struct box box, struct band_sums *sums)
{
    const uint8_t *doubt = image_row(doubts, cells->y), *height = image_row(heights, cells->y);
    for (int column = cells->x1; column < cells->x2; column++) {
        const int weight = 255 - doubt[column];
        const double x = column - box.x1 + 0.5, y = cells->y - box.y1 + 0.5;
        sums->weight += weight;
        sums->x += weight * x;
        sums->y += weight * y;
        sums->xx += weight * x * x;
        sums->xy += weight * x * y;
        sums->yy += weight * y * y;
        sums->height += weight * height[column];
        sums->best = MAX(sums->best, weight);
    }
}

/* The band's main axis, if that is clearly not the `square` one. */
static struct corner direction_of(const struct band_sums *s, struct corner square, double aspect)
{
    const double x = s->x / s->weight, y = s->y / s->weight;
    const double angle =
        atan2(2 * (s->xy / s->weight - x * y), (s->xx - s->yy) / s->weight - x * x + y * y) / 2;
    const double sign = square.y > 0 && angle < 0 ? -1 : 1;
    const struct corner axis = {sign * cos(angle), sign * sin(angle)};
    const double cosine = axis.x * square.x + axis.y * square.y;
    const double rise = aspect * sqrt(fmax(1 - cosine * cosine, 0));
    return aspect > SHORTEST_SLOPED && rise > LEAST_RISE && cosine > M_SQRT1_2 ? axis : square;
}

static struct run run_of(const struct band_sums *s, struct box box, struct corner square,
                         double cell)
{
    const double code = s->height / s->weight - HEIGHT_CODE_OF_UNIT;
    const double thickness = cell / BAND_CELL * UNIT_HEIGHT * exp(code / HEIGHT_CODES_PER_NAT);
    const double span = cell * (square.x > 0 ? box_width(box) : box_height(box));
    struct run run = {{cell * (box.x1 + s->x / s->weight), cell * (box.y1 + s->y / s->weight)},
                      direction_of(s, square, span / thickness),
                      .thickness = thickness,
                      .is_tight = true,
                      .sureness = (float)s->best / 255};
    const struct corner slant = run_place(&(struct run){.along = square}, run.along);
    const struct corner centre = {cell * (box.x1 + box.x2) / 2, cell * (box.y1 + box.y2) / 2};
    run.middle = run_point(&run, run_place(&run, centre).x, 0);
    run.length = (span - BAND_WIDTH * thickness * fabs(slant.y)) / slant.x;
    run.length += 2 * BAND_INSET * thickness;
    return run;
}

static int add_bands(const struct image *doubts, const struct image *heights, struct corner square,
                     double cell, struct runs *runs, struct error *e)
{
    struct blobs bands = {0};
    int status = blobs_find(doubts, (int)(255 * (1 - IN_BAND)), &bands, e);
    struct band_sums *sums = status == 0 ? calloc(bands.count + 1, sizeof *sums) : NULL;
    if (status == 0 && !sums)
        status = fail_no_memory(e);
    for (int i = 0; sums && i < bands.run_count; i++) {
        const struct dark_span *cells = &bands.runs[i];
        add_cells(doubts, heights, cells, bands.items[cells->blob].box, &sums[cells->blob]);
    }
    for (int i = 0; sums && status == 0 && i < bands.count; i++) {
        const struct box box = bands.items[i].box;
        struct run run = run_of(&sums[i], box, square, cell);
        const double width = cell * (square.x > 0 ? box_height(box) : box_width(box));
        const bool is_band =
            run.sureness >= SURE_SOMEWHERE && width > THINNEST_BAND * run.thickness;
        /* A column of one character is a row of one. */
        if (square.y > 0 && run.length <= SHORTEST_COLUMN * run.thickness)
            run = (struct run){run.middle, RIGHTWARD,        run.thickness,
                               run.length, .is_tight = true, .sureness = run.sureness};
        if (is_band)
            status = runs_add(runs, run, e);
    }
    free(sums);
    blobs_free(&bands);
    return status;
}

int bands_to_runs(const struct band_map *map, double scale, struct runs *runs, struct error *e)
{
    const double cell = BAND_CELL * scale;
    if (add_bands(&map->doubt, &map->height, RIGHTWARD, cell, runs, e) < 0)
        return -1;
    return add_bands(&map->column_doubt, &map->height, DOWNWARD, cell, runs, e);
}

/* Grows `run` over `next`, if that continues it. */
static bool take_in(struct run *run, const struct run *next, double gap)
{
    enum { MOST_DEGREES = 6 };
    const struct corner at = run_place(run, next->middle);
    const double from = fmin(-run->length / 2, at.x - next->length / 2);
    const double to = fmax(run->length / 2, at.x + next->length / 2);
    const double top = fmin(-run->thickness / 2, at.y - next->thickness / 2);
    const double bottom = fmax(run->thickness / 2, at.y + next->thickness / 2);
    const double shared = run->thickness + next->thickness - (bottom - top);
    gap *= (run_is_upright(run) ? COLUMN_GAP : 1) * next->thickness;
    if (to - from - run->length - next->length >= gap ||
        shared <= SHARED_ROWS * fmax(run->thickness, next->thickness) ||
        run->along.x * next->along.x + run->along.y * next->along.y <
            cos(MOST_DEGREES * M_PI / 180))
        return false;
    run->middle = run_point(run, (from + to) / 2, (top + bottom) / 2);
    run->length = to - from;
    run->thickness = bottom - top;
    run->sureness = MAX(run->sureness, next->sureness);
    return true;
}

static int by_start(const void *a, const void *b)
{
    const struct corner p = run_corner(a, 0), q = run_corner(b, 0);
    return (p.x + p.y > q.x + q.y) - (p.x + p.y < q.x + q.y);
}

void runs_join(struct runs *runs, double gap)
{
    size_t kept = 0;
    if (runs->count == 0)
        return;
    qsort(runs->items, runs->count, sizeof *runs->items, by_start);
    for (const struct run *next = runs->items; next < runs->items + runs->count; next++) {
        size_t i = 0;
        while (i < kept && !take_in(&runs->items[i], next, gap))
            i++;
        if (i == kept)
            runs->items[kept++] = *next;
    }
    runs->count = kept;
}
