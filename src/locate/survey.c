#include "locate/survey.h"

#include "image/resize.h"
#include "ink/histogram.h"
#include "locate/scan_input.h"
#include "nn/exec/crew.h"

enum {
    SMALL_SIDE = 128,          /* in a picture this small, text may touch the edges */
    SURROUND = 8,              /* pixels, that such a picture gets */
    MOST_SURROUNDED = 1 << 20, /* pixels; a long sliver's copy would be many times its size */
    LEAST_SIDE = 4,            /* a thinner picture holds no text, and would be mostly padding */
    LEAST_COARSE_HEIGHT = 14,  /* a lower level holds no text that the one before missed */
    TALL_SIDE = 4096,
    LEAST_PART = 320, /* columns for a thread; those at a part's edges are scanned twice */
};

/* The picture at one size, and what the network makes of it. */
struct level {
    struct image picture; /* as it is scanned; without pixels if it is too thin for that */
    int margin;           /* cells, that were added at the top and the left */
    struct band_map map;
};

/* An errand: ranges of the first level's columns, and then all the other levels as one part. */
struct pyramid {
    const struct image *surface;
    const struct model *detector;
    const struct stop *stop;
    int parts; /* of the first level */
    struct level levels[SURVEY_LEVELS];
};

static void take_tile(void *context, const struct scan_tile *tile)
{
    const struct level *level = context;
    const struct box place = {tile->left, tile->top, tile->left + tile->width,
                              tile->top + tile->height};
    const struct box box = box_intersection(box_moved(place, -level->margin, -level->margin),
                                            image_box(&level->map.doubt));
    for (int y = box.y1; y < box.y2; y++) {
        uint8_t *doubt = image_row(&level->map.doubt, y),
                *height = image_row(&level->map.height, y),
                *column_doubt = image_row(&level->map.column_doubt, y);
        const float *row = tile->data + (y + level->margin - tile->top) * tile->y_stride;
        for (int x = box.x1; x < box.x2; x++) {
            const float *cell = row + (x + level->margin - tile->left) * tile->x_stride;
            doubt[x] = band_doubt_code(cell[0]);
            column_doubt[x] =
                tile->channels > 2 ? band_doubt_code(cell[2 * tile->channel_stride]) : 255;
            height[x] = MIN(doubt[x], column_doubt[x]) < 255
                            ? band_height_code(cell[tile->channel_stride])
                            : 0;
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

/* The level may borrow the picture.  */
static int level_open(struct level *level, const struct image *picture, struct error *e)
{
    const int columns = (int)divide_up(picture->width, BAND_CELL);
    const int rows = (int)divide_up(picture->height, BAND_CELL);
    const int shorter = MIN(picture->width, picture->height);
    if (shorter < LEAST_SIDE)
        return 0;
    if (image_new(&level->map.doubt, columns, rows, 1, e) < 0 ||
        image_new(&level->map.height, columns, rows, 1, e) < 0 ||
        image_new(&level->map.column_doubt, columns, rows, 1, e) < 0)
        return -1;
    if (shorter < SMALL_SIDE && (size_t)picture->width * picture->height <= MOST_SURROUNDED) {
        level->margin = SURROUND / BAND_CELL;
        return surround(picture, &level->picture, e);
    }
    level->picture = image_view(picture, image_box(picture));
    return 0;
}

static int scan_level(const struct pyramid *pyramid, struct level *level, int part, int parts,
                      struct runner *runner, struct error *e)
{
    const struct image *picture = &level->picture;
    if (!picture->pixels)
        return 0;
    struct scan scan = scan_input(picture, &pyramid->detector->spec);
    scan.padded_width = padded_width_of(picture);
    scan.part = part;
    scan.parts = parts;
    scan.stop = pyramid->stop;
    scan.take = take_tile;
    scan.context = level;
    return runner_scan(runner, pyramid->detector->network, &scan, e);
}

static int scan_coarse_levels(struct pyramid *pyramid, struct runner *runner, struct error *e)
{
    struct image picture = image_view(pyramid->surface, image_box(pyramid->surface)), smaller;
    int status = 0;
    for (int i = 1; status == 0 && i < SURVEY_LEVELS; i++) {
        struct level *level = &pyramid->levels[i];
        if (picture.height < LEAST_COARSE_HEIGHT * SURVEY_SHRINKAGE ||
            (status = image_shrink(&picture, SURVEY_SHRINKAGE, &smaller, e)) < 0)
            break;
        image_free(&picture);
        picture = smaller;
        status =
            level_open(level, &picture, e) < 0 ? -1 : scan_level(pyramid, level, 0, 1, runner, e);
        image_free(&level->picture);
    }
    image_free(&picture);
    return status;
}

static int scan_part(void *context, size_t part, struct runner *runner, struct error *e)
{
    struct pyramid *pyramid = context;
    int status = (int)part < pyramid->parts
                     ? scan_level(pyramid, pyramid->levels, (int)part, pyramid->parts, runner, e)
                     : scan_coarse_levels(pyramid, runner, e);
    runner_trim(runner);
    return status;
}

int survey_make(const struct image *picture, const struct surveyor *by, struct band_survey *out,
                struct error *e)
{
    const int parts = MAX(MIN(runner_hands(by->runner), picture->width / LEAST_PART), 1);
    struct pyramid pyramid = {picture, by->detector, by->stop, .parts = parts};
    const struct errand errand = {(size_t)parts + 1, scan_part, &pyramid};
    int status = level_open(pyramid.levels, picture, e);
    if (status == 0)
        status = runner_share(by->runner, &errand, e);
    for (int i = 0; i < SURVEY_LEVELS; i++) {
        image_free(&pyramid.levels[i].picture);
        out->levels[i] = pyramid.levels[i].map;
    }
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
