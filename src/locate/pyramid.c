#include "locate/pyramid.h"

#include "image/resize.h"
#include "ink/histogram.h"
#include "locate/bands.h"
#include "nn/exec/crew.h"
#include "nn/exec/scan.h"

enum {
    SIDE_UNIT = 32, /* the network's sides are multiples of it */
    MOST_LEVELS = 3,
    SMALL_SIDE = 128,          /* in a picture this small, text may touch the edges */
    SURROUND = 8,              /* pixels, that such a picture gets */
    MOST_SURROUNDED = 1 << 20, /* pixels; a long sliver's copy would be many times its size */
    LEAST_SIDE = 4,            /* a thinner picture holds no text, and would be mostly padding */
    TALL_SIDE = 4096,
    MOST_PIECES = 1 << 14,
    LEAST_PART = 320, /* columns for a thread; those at a part's edges are scanned twice */
};
#define SHRINKAGE 4
/* In a level's own pixels. Lower text is left to the level before, if that found it. */
#define LOWEST_COARSE 9
#define CLEAR_COARSE 14
#define SURE_COARSE 0.8F
#define FOUND_SHARE 0.5F  /* of its length */
#define LEAST_PIECE 0.45F /* of a large run's height */
#define LINE_ASPECT 3.0F  /* a piece of a large letter is seldom longer, for its height */
#define FILLED_BLOCK 0.1F /* of a large run's area */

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
    struct level levels[MOST_LEVELS];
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
                *height = image_row(&level->map.height, y);
        const float *row = tile->data + (y + level->margin - tile->top) * tile->y_stride;
        for (int x = box.x1; x < box.x2; x++) {
            const float *cell = row + (x + level->margin - tile->left) * tile->x_stride;
            doubt[x] = band_doubt_code(cell[0]);
            height[x] = doubt[x] < 255 ? band_height_code(cell[tile->channel_stride]) : 0;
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
    const int least = picture->height > TALL_SIDE ? 2 * SIDE_UNIT : SIDE_UNIT;
    return MAX((int)round_up(picture->width, SIDE_UNIT), least);
}

/* The level may borrow the picture. Close it even if this fails. */
static int level_open(struct level *level, const struct image *picture, struct error *e)
{
    const int columns = (int)divide_up(picture->width, BAND_CELL);
    const int rows = (int)divide_up(picture->height, BAND_CELL);
    const int shorter = MIN(picture->width, picture->height);
    if (shorter < LEAST_SIDE)
        return 0;
    if (image_new(&level->map.doubt, columns, rows, 1, e) < 0 ||
        image_new(&level->map.height, columns, rows, 1, e) < 0)
        return -1;
    image_fill(&level->map.doubt, 255);
    if (shorter < SMALL_SIDE && (size_t)picture->width * picture->height <= MOST_SURROUNDED) {
        level->margin = SURROUND / BAND_CELL;
        return surround(picture, &level->picture, e);
    }
    level->picture = image_view(picture, image_box(picture));
    return 0;
}

static void level_close(struct level *level)
{
    image_free(&level->picture);
    image_free(&level->map.doubt);
    image_free(&level->map.height);
}

static int scan_level(const struct pyramid *pyramid, struct level *level, int part, int parts,
                      struct runner *runner, struct error *e)
{
    const struct model_spec *spec = &pyramid->detector->spec;
    const struct image *picture = &level->picture;
    if (!picture->pixels)
        return 0;
    struct scan scan = {
        .pixels = picture->pixels,
        .row_stride = (ptrdiff_t)picture->stride,
        .pixel_stride = picture->channels,
        .height = picture->height,
        .width = picture->width,
        .channels = spec_channel_count(spec),
        .padded_height = (int)round_up(picture->height, SIDE_UNIT),
        .padded_width = padded_width_of(picture),
        .part = part,
        .parts = parts,
        .stop = pyramid->stop,
        .take = take_tile,
        .context = level,
    };
    for (int c = 0; c < scan.channels; c++) {
        int source = spec->channels == CHANNELS_BGR ? 2 - c : c;
        scan.channel_offset[c] = picture->channels < 3 ? 0 : source;
        scan.scale[c] = 1 / (255 * spec->std[c]);
        scan.shift[c] = -spec->mean[c] / spec->std[c];
    }
    return runner_scan(runner, pyramid->detector->network, &scan, e);
}

static int scan_coarse_levels(struct pyramid *pyramid, struct runner *runner, struct error *e)
{
    struct image picture = image_view(pyramid->surface, image_box(pyramid->surface)), smaller;
    int status = 0;
    for (int i = 1; status == 0 && i < MOST_LEVELS; i++) {
        struct level *level = &pyramid->levels[i];
        if (picture.height < CLEAR_COARSE * SHRINKAGE ||
            (status = image_shrink(&picture, SHRINKAGE, &smaller, e)) < 0)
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

static struct region region_of_run(const struct text_run *run, struct box area)
{
    const double length = hypot(1, run->slope), rise = run->slope * (run->right - run->left) / 2;
    const double down = run->height / 2 / length, back = down * run->slope;
    const double left = run->left, right = run->right, y = run->middle;
    if (run->slope == 0)
        return region_of_box(
            box_intersection(area, (struct box){(int)lround(left), (int)lround(y - down),
                                                (int)lround(right), (int)lround(y + down)}));
    return (struct region){{{left + back, y - rise - down},
                            {right + back, y + rise - down},
                            {right - back, y + rise + down},
                            {left - back, y - rise + down}}};
}

static bool lies_in(const struct text_run *run, const struct text_run *cover)
{
    return 2 * (MIN(run->right, cover->right) - MAX(run->left, cover->left)) >
               run->right - run->left &&
           2 * fabsf(run->middle - cover->middle) < cover->height;
}

/* Whether `run` is a piece of `cover`. Of a far lower one, the recogniser must tell. */
static bool is_covered(const struct text_run *run, const struct text_run *cover)
{
    return lies_in(run, cover) && run->height > LEAST_PIECE * cover->height;
}

/* Whether a coarser level's run is better than what the finer ones found there. */
static bool improves_on(const struct text_run *large, const struct text_run *runs, size_t count,
                        float scale)
{
    float found = 0, filled = 0;
    for (const struct text_run *run = runs; run < runs + count; run++) {
        const float length = run->right - run->left;
        if (is_covered(run, large))
            found += length;
        else if (lies_in(run, large) && length > LINE_ASPECT * run->height)
            filled += length * run->height;
    }
    const float length = large->right - large->left;
    /* From afar, a paragraph or a table may look like one large run. */
    if (large->height < LOWEST_COARSE * scale || filled > FILLED_BLOCK * length * large->height)
        return false;
    return found < FOUND_SHARE * length ||
           (large->height >= CLEAR_COARSE * scale && large->sureness >= SURE_COARSE);
}

/* The runs from `first` on are a coarser level's. Its large ones replace what they cover. */
static size_t prefer_large(struct text_run *runs, size_t first, size_t count, float scale)
{
    size_t end = first, kept = 0;
    for (size_t i = first; i < count; i++)
        if (improves_on(&runs[i], runs, first, scale))
            runs[end++] = runs[i];
    for (size_t i = 0; i < end; i++) {
        bool covered = false;
        for (size_t k = first; i < first && k < end && !covered; k++)
            covered = is_covered(&runs[i], &runs[k]);
        if (!covered)
            runs[kept++] = runs[i];
    }
    return kept;
}

static int gather_runs(const struct pyramid *pyramid, struct buffer *runs, struct error *e)
{
    for (int i = 0, scale = 1; i < MOST_LEVELS; i++, scale *= SHRINKAGE) {
        const struct band_map *map = &pyramid->levels[i].map;
        const size_t before = runs->size / sizeof(struct text_run);
        if (map->doubt.pixels && bands_to_runs(map, (float)scale, runs, e) < 0)
            return -1;
        const size_t count = runs->size / sizeof(struct text_run);
        if (count > MOST_PIECES)
            break;
        if (i > 0)
            runs->size = sizeof(struct text_run) *
                         prefer_large((struct text_run *)runs->data, before, count, (float)scale);
    }
    return 0;
}

static int find_at_all_sizes(struct pyramid *pyramid, struct runner *runner, struct buffer *runs,
                             struct error *e)
{
    const int hands = runner_hands(runner);
    pyramid->parts = MAX(MIN(hands, pyramid->surface->width / LEAST_PART), 1);
    const struct errand errand = {(size_t)pyramid->parts + 1, scan_part, pyramid};
    int status = -1;
    if (level_open(pyramid->levels, pyramid->surface, e) == 0 &&
        runner_share(runner, &errand, e) == 0)
        status = gather_runs(pyramid, runs, e);
    for (int i = 0; i < MOST_LEVELS; i++)
        level_close(&pyramid->levels[i]);
    return status;
}

int pyramid_locate(const struct image *picture, const struct model *detector, struct runner *runner,
                   const struct stop *stop, struct regions *out, struct error *e)
{
    struct buffer found = {0};
    struct pyramid pyramid = {picture, detector, .stop = stop};
    int status = find_at_all_sizes(&pyramid, runner, &found, e);
    struct text_run *runs = (struct text_run *)found.data;
    size_t count = found.size / sizeof *runs;
    if (status == 0 && count > 0 && count <= MOST_PIECES)
        count = runs_join(runs, count);
    if (status == 0)
        status = regions_reserve(out, count, e);
    for (size_t i = 0; i < count && status == 0; i++) {
        out->items[out->count] = region_of_run(&runs[i], image_box(picture));
        out->count += boxes_meet(region_bounds(&out->items[out->count]), image_box(picture));
    }
    buffer_free(&found);
    out->tight = true;
    return status;
}
