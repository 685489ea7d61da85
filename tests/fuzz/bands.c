/* Whatever a detector of bands answers, at each size of a picture, gives runs
 * that can be cropped. The input stands in for the network: this file has its own runner_scan. */
#include <math.h>
#include <stdlib.h>

#include "crop/crop.h"
#include "locate/bands.h"
#include "locate/locators.h"
#include "nn/exec/scan.h"

/* A stripe of the map: which level, left, top, width, thickness, slope, logit and log of height. */
enum { LEVEL, LEFT, TOP, WIDTH, THICKNESS, SLOPE, LOGIT, LOG_HEIGHT, STRIPE_BYTES };
enum { HEADER_BYTES = 3, LEVELS = 3, MOST_STRIPES = 64 };

static const uint8_t *stripes;
static size_t stripe_count;
static int level;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static float number_of(uint8_t byte)
{
    static const float odd[] = {NAN, INFINITY, -INFINITY, 1e30F, -1e30F};
    return byte < COUNT_OF(odd) ? odd[byte] : (float)(byte - 128) / 24;
}

static void draw(const uint8_t *stripe, int width, int height, float *map)
{
    for (int x = stripe[LEFT]; x < MIN(stripe[LEFT] + stripe[WIDTH], width); x++) {
        const int top = stripe[TOP] + (x - stripe[LEFT]) * (int8_t)stripe[SLOPE] / 64;
        for (int y = MAX(top, 0); y < MIN(top + stripe[THICKNESS], height); y++) {
            map[3 * (y * width + x) + (stripe[LEVEL] & 128 ? 2 : 0)] = number_of(stripe[LOGIT]);
            map[3 * (y * width + x) + 1] = number_of(stripe[LOG_HEIGHT]);
        }
    }
}

int runner_find_sources(struct runner *runner, const struct network *network,
                        const struct scan *scan, int few, struct scan_sources *out, struct error *e)
{
    (void)runner, (void)network, (void)scan, (void)few, (void)out, (void)e;
    abort(); /* only a cache or a crew needs it */
}

int runner_scan(struct runner *runner, const struct network *network, const struct scan *scan,
                struct error *e)
{
    (void)runner, (void)network;
    const int width = scan->padded_width / BAND_CELL, height = scan->padded_height / BAND_CELL;
    const size_t count = (size_t)3 * width * height;
    float *map = malloc(count * sizeof *map);
    if (!map)
        return fail_no_memory(e);
    for (size_t i = 0; i < count; i++)
        map[i] = -10;
    for (size_t i = 0; i < stripe_count; i++)
        if (stripes[i * STRIPE_BYTES + LEVEL] % LEVELS == level)
            draw(stripes + i * STRIPE_BYTES, width, height, map);
    level++;
    scan->take(scan->context,
               &(struct scan_tile){height, width, 3, .height = height, .width = width, .data = map,
                                   .y_stride = 3 * width, .x_stride = 3, .channel_stride = 1});
    free(map);
    return 0;
}

static void check_runs(const struct scene *scene, const struct runs *runs, bool as_ink)
{
    const struct model_spec spec = {.height = 32, .dark_on_white = as_ink};
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        const struct look look = {{66, 35}, .stacked = run_is_upright(run) && !as_ink};
        struct crop crop;
        struct error e;
        if (!boxes_meet(run_bounds(run), image_box(&scene->surface)))
            abort();
        if (crop_make(&scene->surface, LETTER_AUTO, run, &spec, look, &crop, &e) < 0)
            abort();
        crop_free(&crop);
    }
}

/* The bytes are the picture's width and height, its kind, and then stripes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    stripes = data + HEADER_BYTES;
    stripe_count = MIN((size - HEADER_BYTES) / STRIPE_BYTES, MOST_STRIPES);
    level = 0;
    const int width = data[0] + 1, height = data[1] + 1;
    const struct model detector = {.spec.output = OUTPUT_BANDS, .spec.std = {1}};
    struct scene scene = {.area = {7, 5, 7 + width, 5 + height}};
    struct runs runs = {.max_lines = 8};
    struct error e;
    if (image_new(&scene.surface, width, height, data[2] & 1 ? 3 : 1, &e) < 0)
        return 0;
    image_fill(&scene.surface, 200);
    struct runner *runner = runner_new();
    if (!runner)
        abort();
    if (locate_runs(&scene, &(struct surveyor){&detector, .runner = runner}, &runs, &e) == 0)
        check_runs(&scene, &runs, data[2] & 2);
    else if (e.cause != ERR_TOO_LARGE)
        abort();
    runner_free(runner);
    runs_free(&runs);
    scene_close(&scene);
    return 0;
}
