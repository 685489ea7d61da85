#include "locate/dbnet.h"

#include "locate/dbnet_boxes.h"
#include "locate/dbnet_scale.h"
#include "locate/scan_input.h"

/* In pixels of the network's input, whose sides are multiples of SCAN_GRAIN. */
enum {
    SHORT_SIDE = 736,         /* a smaller picture is enlarged toward this */
    LONG_SIDE = 2000,         /* a larger one is shrunk toward this, */
    SHRUNK_SHORT_SIDE = 1125, /* but never to less than this across */
    OVERLAP = 96,             /* what a window sees past the part of the map that it gives */
    WINDOW_PIXELS = 3 << 20,  /* these networks pool over all of their input, so hold it whole */
    MAX_PIXELS = 48 << 20,
};
#define MAX_ENLARGEMENT 2.0

struct map_source {
    const struct image *picture;
    const struct model *detector;
    struct runner *runner;
    const struct stop *stop;
};

struct map_window {
    const struct image *map;
    struct box seen, given; /* in the map */
    bool is_misshapen;
};

static double scale_for(const struct image *picture)
{
    const double longer = MAX(picture->width, picture->height);
    const double shorter = MIN(picture->width, picture->height);
    if (longer > LONG_SIDE)
        return fmin(1, fmax(LONG_SIDE / longer, SHRUNK_SHORT_SIDE / shorter));
    return fmax(1, fmin(fmin(SHORT_SIDE / shorter, LONG_SIDE / longer), MAX_ENLARGEMENT));
}

static int in_grains(int size)
{
    return (int)round_up(size, SCAN_GRAIN);
}

static void take_tile(void *context, const struct scan_tile *tile)
{
    struct map_window *w = context;
    w->is_misshapen |= tile->whole_width != in_grains(box_width(w->seen)) ||
                       tile->whole_height != in_grains(box_height(w->seen));
    const int left = w->seen.x1 + tile->left, top = w->seen.y1 + tile->top;
    const struct box part =
        box_intersection((struct box){left, top, left + tile->width, top + tile->height}, w->given);
    for (int y = part.y1; y < part.y2; y++) {
        uint8_t *to = image_row(w->map, y);
        const float *from = tile->data + (y - top) * tile->y_stride;
        for (int x = part.x1; x < part.x2; x++)
            to[x] = dbnet_shade(from[(x - left) * tile->x_stride]);
    }
}

static int map_window(const struct map_source *m, struct map_window *w, struct error *e)
{
    struct image pixels;
    if (dbnet_scale(m->picture, w->map->width, w->map->height, w->seen, &pixels, e) < 0)
        return -1;
    struct scan scan = scan_input(&pixels, &m->detector->spec);
    scan.take = take_tile;
    scan.context = w;
    scan.stop = m->stop;
    int status = runner_scan(m->runner, m->detector->network, &scan, e);
    if (status == 0 && w->is_misshapen)
        status = fail(e, ERR_BAD_MODEL, "its map is not as large as its input");
    image_free(&pixels);
    return status < 0 ? fail_in(e, "detector '%s'", m->detector->name) : 0;
}

/* A long picture, such as a scrolled page, goes through in windows along its length. */
static int fill_map(const struct map_source *m, const struct image *map, struct error *e)
{
    const bool is_tall = map->height > map->width;
    const int length = MAX(map->width, map->height);
    const int room = WINDOW_PIXELS / in_grains(MIN(map->width, map->height));
    const int count = length <= room ? 1 : (int)divide_up(length, room - 2 * OVERLAP);
    const int step = (int)divide_up(length, count);
    for (int start = 0; start < length; start += step) {
        const struct box part = is_tall ? (struct box){0, start, map->width, start + step}
                                        : (struct box){start, 0, start + step, map->height};
        struct map_window w = {
            .map = map,
            .seen = box_intersection(box_grown(part, OVERLAP, OVERLAP), image_box(map)),
            .given = box_intersection(part, image_box(map))};
        if (map_window(m, &w, e) < 0)
            return -1;
    }
    return 0;
}

int dbnet_locate(const struct image *picture, const struct model *detector, struct runner *runner,
                 const struct stop *stop, struct runs *out, struct error *e)
{
    const double scale = scale_for(picture);
    const int width = (int)lround(picture->width * scale);
    const int height = (int)lround(picture->height * scale);
    if (MIN(width, height) < DBNET_MIN_SIDE)
        return 0;
    if ((int64_t)in_grains(width) * in_grains(height) > MAX_PIXELS)
        return fail(e, ERR_TOO_LARGE,
                    "the %dx%d image is too long for detector '%s'; read it in parts with 'area'",
                    picture->width, picture->height, detector->name);
    struct image map;
    if (image_new(&map, width, height, 1, e) < 0)
        return -1;
    int status = fill_map(&(struct map_source){picture, detector, runner, stop}, &map, e);
    if (status == 0)
        status = dbnet_boxes(&map, picture->width, picture->height, out, e);
    image_free(&map);
    return status;
}
