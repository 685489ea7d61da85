#include "locate/bands.h"

#include <math.h>
#include <stdlib.h>

#include "image/blobs.h"

/* As the detector learnt them; see training/detector/. */
#define UNIT_HEIGHT 16.0F
#define BAND_INSET 0.1F /* of the height, at each end */

enum { HEIGHT_CODE_OF_UNIT = 96, HEIGHT_CODES_PER_NAT = 48 };

#define IN_BAND 0.35F       /* the least chance of a cell */
#define SURE_SOMEWHERE 0.5F /* the least chance of a band's best cell */
/* These are in heights of the run. */
#define THINNEST_BAND 0.2F
#define LEAST_RISE 0.35F /* from end to end; a run that rises less is level */
#define SHORTEST_SLOPED 3.0F
#define WIDEST_GAP 0.5F /* between the pieces of one run */
#define SHARED_ROWS 0.65F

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
    double weight, x, y, xx, xy, height;
    int best;
};

static void add_cells(const struct band_map *map, const struct run *cells, struct box box,
                      struct band_sums *sums)
{
    const uint8_t *doubt = image_row(&map->doubt, cells->y);
    const uint8_t *height = image_row(&map->height, cells->y);
    for (int column = cells->x1; column < cells->x2; column++) {
        const int weight = 255 - doubt[column];
        const double x = column - box.x1 + 0.5, y = cells->y - box.y1 + 0.5;
        sums->weight += weight;
        sums->x += weight * x;
        sums->y += weight * y;
        sums->xx += weight * x * x;
        sums->xy += weight * x * y;
        sums->height += weight * height[column];
        sums->best = MAX(sums->best, weight);
    }
}

static struct text_run run_of(const struct band_sums *s, struct box box, float scale)
{
    const double x = s->x / s->weight, y = s->y / s->weight, cell = BAND_CELL * scale;
    const double code = s->height / s->weight - HEIGHT_CODE_OF_UNIT;
    const double height = scale * UNIT_HEIGHT * exp(code / HEIGHT_CODES_PER_NAT);
    const double length = cell * box_width(box);
    double slope = 0;
    if (length > SHORTEST_SLOPED * height)
        slope = (s->xy / s->weight - x * y) / (s->xx / s->weight - x * x);
    if (!(fabs(slope) * length > LEAST_RISE * height))
        slope = 0;
    return (struct text_run){
        .left = (float)(cell * box.x1 - BAND_INSET * height),
        .right = (float)(cell * box.x2 + BAND_INSET * height),
        .middle = (float)(cell * (box.y1 + y + slope * (box_width(box) / 2.0 - x))),
        .height = (float)height,
        .slope = (float)slope,
        .sureness = (float)s->best / 255,
    };
}

int bands_to_runs(const struct band_map *map, float scale, struct buffer *runs, struct error *e)
{
    struct blobs bands = {0};
    int status = blobs_find(&map->doubt, (int)(255 * (1 - IN_BAND)), &bands, e);
    struct band_sums *sums = status == 0 ? calloc(bands.count + 1, sizeof *sums) : NULL;
    for (int i = 0; sums && i < bands.run_count; i++) {
        const struct run *cells = &bands.runs[i];
        add_cells(map, cells, bands.items[cells->blob].box, &sums[cells->blob]);
    }
    for (int i = 0; sums && i < bands.count; i++) {
        const struct box box = bands.items[i].box;
        const struct text_run run = run_of(&sums[i], box, scale);
        if (run.sureness >= SURE_SOMEWHERE &&
            BAND_CELL * scale * (float)box_height(box) > THINNEST_BAND * run.height)
            buffer_append(runs, &run, sizeof run);
    }
    if (status == 0 && (!sums || runs->failed))
        status = fail_no_memory(e);
    free(sums);
    blobs_free(&bands);
    return status;
}

static float top_of(const struct text_run *run)
{
    return run->middle - run->height / 2;
}

static float bottom_of(const struct text_run *run)
{
    return run->middle + run->height / 2;
}

static bool continues(const struct text_run *run, const struct text_run *next)
{
    const float shared = MIN(bottom_of(run), bottom_of(next)) - MAX(top_of(run), top_of(next));
    return next->left - run->right < WIDEST_GAP * next->height && run->slope == 0 &&
           next->slope == 0 && shared > SHARED_ROWS * MAX(run->height, next->height);
}

static int by_start(const void *a, const void *b)
{
    const struct text_run *p = a, *q = b;
    return (p->left > q->left) - (p->left < q->left);
}

size_t runs_join(struct text_run *runs, size_t count)
{
    size_t kept = 0;
    if (count > 1)
        qsort(runs, count, sizeof *runs, by_start);
    for (const struct text_run *next = runs; next < runs + count; next++) {
        struct text_run *run = runs;
        while (run < runs + kept && !continues(run, next))
            run++;
        if (run == runs + kept) {
            runs[kept++] = *next;
            continue;
        }
        const float top = MIN(top_of(run), top_of(next));
        const float bottom = MAX(bottom_of(run), bottom_of(next));
        *run = (struct text_run){run->left, MAX(run->right, next->right), (top + bottom) / 2,
                                 bottom - top, .sureness = MAX(run->sureness, next->sureness)};
    }
    return kept;
}
