#include "locate/survey.h"

#include "image/resize.h"
#include "ink/histogram.h"
#include "locate/scan_input.h"
#include "locate/tiles.h"
#include "nn/exec/crew.h"

enum {
    SMALL_SIDE = 128,          /* in a picture this small, text may touch the edges */
    SURROUND = 8,              /* pixels, that such a picture gets */
    MOST_SURROUNDED = 1 << 20, /* pixels; a long sliver's copy would be many times its size */
    LEAST_SIDE = 4,            /* a thinner picture holds no text, and would be mostly padding */
    LEAST_COARSE_HEIGHT = 14,  /* a lower level holds no text that the one before missed */
    TALL_SIDE = 4096,
    LEAST_PART = 160, /* columns of cells for a thread; those at a part's edges are scanned twice */
};

/* A logit below which band_doubt_code gives 255. */
#define NO_BAND (-6.0F)

/* The picture at one size, and what the network makes of it. */
struct level {
    struct image picture;    /* without pixels if there is no such level */
    struct image surrounded; /* if it has pixels, it is scanned instead */
    struct tiling tiling;
};

struct level_part {
    struct level *level;
    struct box cells; /* of the detector's result; all of them if it is empty */
};

/* An errand. */
struct pyramid {
    const struct surveyor *by;
    struct level levels[SURVEY_LEVELS];
    struct buffer parts;
};

static void take_tile(void *context, const struct scan_tile *tile)
{
    const struct tiling *tiling = context;
    const struct band_map *map = tiling->map;
    const int left = tile->left - tiling->margin, top = tile->top - tiling->margin;
    const struct box box = box_intersection(
        (struct box){left, top, left + tile->width, top + tile->height}, image_box(&map->doubt));
    const ptrdiff_t y_stride = tile->y_stride;
    const ptrdiff_t downwards = tile->channels > 2 ? 2 * tile->channel_stride : 0;
    for (int x = box.x1; x < box.x2; x++) {
        const float *column = tile->data + (x - left) * tile->x_stride;
        for (int y = box.y1; y < box.y2; y++) {
            const float *cell = column + (y - top) * y_stride;
            if (!(cell[0] > NO_BAND || cell[downwards] > NO_BAND))
                continue;
            const uint8_t doubt = band_doubt_code(cell[0]);
            const uint8_t column_doubt = downwards ? band_doubt_code(cell[downwards]) : 255;
            image_row(&map->doubt, y)[x] = doubt;
            image_row(&map->column_doubt, y)[x] = column_doubt;
            if (MIN(doubt, column_doubt) < 255)
                image_row(&map->height, y)[x] = band_height_code(cell[tile->channel_stride]);
        }
    }
}

/* Makes `out`: the picture on a plain ground of its border's colour. */
static int surround(const struct image *picture, struct image *out, struct error *e)
{
    const int channels = picture->channels;
    if (image_new(out, picture->width + 2 * SURROUND, picture->height + 2 * SURROUND, channels, e) <
        0)
        return -1;
    for (int c = 0; c < channels; c++) {
        const uint8_t ground = (uint8_t)border_median(picture, c);
        for (int y = 0; y < out->height; y++)
            for (int x = 0; x < out->width; x++)
                image_row(out, y)[x * channels + c] = ground;
    }
    struct image middle = image_view(out, box_moved(image_box(picture), SURROUND, SURROUND));
    image_copy(&middle, picture);
    return 0;
}

/* At one unit across, the network's coarsest level is a single column, which cannot go through in
 * strips. A tall picture would then be held whole, in floats. */
static int padded_width_of(const struct image *picture)
{
    const int least = picture->height > TALL_SIDE ? 2 * SCAN_GRAIN : SCAN_GRAIN;
    return MAX((int)round_up(picture->width, SCAN_GRAIN), least);
}

static const struct image *scanned_picture(const struct level *level)
{
    return level->surrounded.pixels ? &level->surrounded : &level->picture;
}

static struct scan scan_of(const struct surveyor *by, struct level *level)
{
    struct scan scan = scan_input(scanned_picture(level), &by->detector->spec);
    scan.padded_width = padded_width_of(scanned_picture(level));
    scan.stop = by->stop;
    scan.take = take_tile;
    scan.context = &level->tiling;
    return scan;
}

/* The map starts with no band. */
static int level_open(struct level *level, struct band_map *map, struct error *e)
{
    const struct image *picture = &level->picture;
    const int columns = (int)divide_up(picture->width, BAND_CELL);
    const int rows = (int)divide_up(picture->height, BAND_CELL);
    if (image_new(&map->doubt, columns, rows, 1, e) < 0 ||
        image_new(&map->height, columns, rows, 1, e) < 0 ||
        image_new(&map->column_doubt, columns, rows, 1, e) < 0)
        return -1;
    image_fill(&map->doubt, 255);
    image_fill(&map->height, 0);
    image_fill(&map->column_doubt, 255);
    level->tiling.map = map;
    if (MIN(picture->width, picture->height) >= SMALL_SIDE ||
        (size_t)picture->width * picture->height > MOST_SURROUNDED)
        return 0;
    level->tiling.margin = SURROUND / BAND_CELL;
    return surround(picture, &level->surrounded, e);
}

static void share_out(struct pyramid *pyramid, struct level *level, struct box cells, int hands)
{
    const int64_t width = box_width(cells), count = MAX(MIN(hands, width / LEAST_PART), 1);
    for (int64_t i = 0; i < count; i++) {
        const struct level_part part = {level,
                                        {cells.x1 + (int)(width * i / count), cells.y1,
                                         cells.x1 + (int)(width * (i + 1) / count), cells.y2}};
        buffer_append(&pyramid->parts, &part, sizeof part);
    }
}

/* Adds the parts that the cache leaves to scan. */
static int add_parts(struct pyramid *pyramid, struct level *level, struct error *e)
{
    const struct surveyor *by = pyramid->by;
    const struct scan scan = scan_of(by, level);
    const int hands = runner_hands(by->runner);
    struct scan_sources sources = {0};
    if ((cache_is_on(by->cache) || hands > 1) &&
        runner_find_sources(by->runner, by->detector->network, &scan, TILE_SIDE, &sources, e) < 0)
        return -1;
    const struct box all = {0, 0, sources.column_count * TILE_SIDE, sources.row_count * TILE_SIDE};
    struct buffer unknown = {0};
    int status = 0;
    if (cache_is_on(by->cache) && !box_is_empty(all))
        status = tiling_recall(&level->tiling, by->cache, cache_key_of(by->cache, by->detector),
                               scanned_picture(level), &sources, &unknown, e);
    else
        buffer_append(&unknown, &all, sizeof all);
    if (!sources.is_local && unknown.size > 0)
        share_out(pyramid, level, all, 1);
    for (size_t i = 0; sources.is_local && i < unknown.size / sizeof all; i++)
        share_out(pyramid, level, ((const struct box *)unknown.data)[i], hands);
    if (status == 0 && (unknown.failed || pyramid->parts.failed))
        status = fail_no_memory(e);
    buffer_free(&unknown);
    return status;
}

static int scan_part(void *context, size_t index, struct runner *runner, struct error *e)
{
    const struct pyramid *pyramid = context;
    const struct level_part *part = (const struct level_part *)pyramid->parts.data + index;
    struct scan scan = scan_of(pyramid->by, part->level);
    scan.rows = (struct scan_span){part->cells.y1, part->cells.y2};
    scan.columns = (struct scan_span){part->cells.x1, part->cells.x2};
    const int status = runner_scan(runner, pyramid->by->detector->network, &scan, e);
    runner_trim(runner);
    return status;
}

static int open_levels(struct pyramid *pyramid, struct band_survey *survey, struct error *e)
{
    for (int i = 0; i < SURVEY_LEVELS; i++) {
        struct level *level = &pyramid->levels[i];
        if (i > 0 && level[-1].picture.height < LEAST_COARSE_HEIGHT * SURVEY_SHRINKAGE)
            break;
        if (i > 0 && image_shrink(&level[-1].picture, SURVEY_SHRINKAGE, &level->picture, e) < 0)
            return -1;
        if (MIN(level->picture.width, level->picture.height) < LEAST_SIDE)
            break;
        if (level_open(level, &survey->levels[i], e) < 0 || add_parts(pyramid, level, e) < 0)
            return -1;
    }
    return 0;
}

int survey_make(const struct image *picture, const struct surveyor *by, struct band_survey *out,
                struct error *e)
{
    struct pyramid pyramid = {by, .levels[0].picture = image_view(picture, image_box(picture))};
    *out = (struct band_survey){0};
    int status = open_levels(&pyramid, out, e);
    const struct errand errand = {pyramid.parts.size / sizeof(struct level_part), scan_part,
                                  &pyramid};
    if (status == 0)
        status = runner_share(by->runner, &errand, e);
    for (struct level *level = pyramid.levels; level < pyramid.levels + SURVEY_LEVELS; level++) {
        if (status == 0)
            tiling_remember(&level->tiling, by->cache);
        tiling_free(&level->tiling);
        image_free(&level->picture);
        image_free(&level->surrounded);
    }
    buffer_free(&pyramid.parts);
    return status;
}

void survey_free(struct band_survey *survey)
{
    for (struct band_map *map = survey->levels; map < survey->levels + SURVEY_LEVELS; map++) {
        image_free(&map->doubt);
        image_free(&map->height);
        image_free(&map->column_doubt);
    }
}
