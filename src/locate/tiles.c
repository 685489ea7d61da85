#include "locate/tiles.h"

#include <stdlib.h>
#include <string.h>

enum { PLANES = 3 };
enum { SQUARE = 32 }; /* pixels; the picture is hashed once, in such squares */
enum { RIM = 64 };    /* cells; a scan costs as if its box were so much wider and higher */

static struct box cells_of(int row, int column)
{
    return box_moved((struct box){0, 0, TILE_SIDE, TILE_SIDE}, column * TILE_SIDE, row * TILE_SIDE);
}

static struct box place_in_map(const struct tiling *tiling, int index)
{
    const struct box cells = cells_of(index / tiling->columns, index % tiling->columns);
    return box_intersection(box_moved(cells, -tiling->margin, -tiling->margin),
                            image_box(&tiling->map->doubt));
}

static struct cache_key key_with_squares(struct cache_key key, const struct cache_key *squares,
                                         struct scan_span pixels)
{
    const size_t first = pixels.first / SQUARE, end = divide_up(pixels.end, SQUARE);
    return cache_key_with(key, squares + first, (end - first) * sizeof *squares);
}

/* First across and then down, so that neighbours share the work. */
static int make_keys(const struct tiling *tiling, struct cache_key key, const struct image *picture,
                     const struct scan_sources *sources)
{
    const size_t down = divide_up(picture->height, SQUARE);
    const size_t across = divide_up(picture->width, SQUARE);
    struct cache_key *squares = malloc((across + down * tiling->columns) * sizeof *squares);
    if (!squares)
        return -1;
    struct cache_key *strips = squares + across;
    for (int y = 0; (size_t)y < down; y++) {
        for (int x = 0; (size_t)x < across; x++) {
            const struct box box = {x * SQUARE, y * SQUARE, (x + 1) * SQUARE, (y + 1) * SQUARE};
            const struct image view =
                image_view(picture, box_intersection(box, image_box(picture)));
            squares[x] = cache_key_with_image(key, &view);
        }
        for (int column = 0; column < tiling->columns; column++)
            strips[column * down + y] = key_with_squares(key, squares, sources->columns[column]);
    }
    for (int i = 0; i < tiling->rows * tiling->columns; i++) {
        const int place[] = {i, picture->width, picture->height, tiling->margin};
        tiling->tiles[i].key = key_with_squares(cache_key_with(key, place, sizeof place),
                                                strips + i % tiling->columns * down,
                                                sources->rows[i / tiling->columns]);
    }
    free(squares);
    return 0;
}

/* A tile's rows go to `kept` or come from it, plane by plane. Returns their size. */
static size_t exchange(const struct band_map *map, struct box box, uint8_t *kept, bool to_map)
{
    const struct image *planes[PLANES] = {&map->doubt, &map->column_doubt, &map->height};
    const size_t width = box_width(box);
    size_t size = 0;
    for (int i = 0; i < PLANES; i++) {
        for (int y = box.y1; y < box.y2; y++, size += width) {
            uint8_t *row = image_row(planes[i], y) + box.x1;
            memcpy(to_map ? row : kept + size, to_map ? kept + size : row, width);
        }
    }
    return size;
}

static int64_t cost_of(struct box box)
{
    return (int64_t)(box_width(box) + RIM) * (box_height(box) + RIM);
}

/* It takes in each of the boxes that it meets, or that is cheaper to scan together with it. */
static void add_box(struct buffer *list, struct box box)
{
    struct box *boxes = (struct box *)list->data;
    for (size_t i = list->size / sizeof box; i-- > 0;) {
        const struct box both = box_union(box, boxes[i]);
        if (!boxes_meet(box, boxes[i]) && cost_of(both) > cost_of(box) + cost_of(boxes[i]))
            continue;
        box = both;
        list->size -= sizeof box;
        boxes[i] = boxes[list->size / sizeof box];
        i = list->size / sizeof box;
    }
    buffer_append(list, &box, sizeof box);
}

static void list_unknown(const struct tiling *tiling, struct buffer *unknown)
{
    for (int row = 0; row < tiling->rows; row++) {
        const struct tile *tiles = tiling->tiles + row * tiling->columns;
        for (int first = 0, end = 0; first < tiling->columns; first = ++end) {
            while (end < tiling->columns && !tiles[end].is_known)
                end++;
            if (end > first)
                add_box(unknown, box_union(cells_of(row, first), cells_of(row, end - 1)));
        }
    }
}

int tiling_recall(struct tiling *tiling, struct cache *cache, struct cache_key detector,
                  const struct image *picture, const struct scan_sources *sources,
                  struct buffer *unknown, struct error *e)
{
    tiling->rows = sources->row_count;
    tiling->columns = sources->column_count;
    tiling->tiles = calloc((size_t)tiling->rows * tiling->columns, sizeof *tiling->tiles);
    if (!tiling->tiles || make_keys(tiling, detector, picture, sources) < 0)
        return fail_no_memory(e);
    for (int i = 0; i < tiling->rows * tiling->columns; i++) {
        const struct box box = place_in_map(tiling, i);
        size_t size = 0;
        uint8_t *kept = box_is_empty(box) ? NULL : cache_find(cache, tiling->tiles[i].key, &size);
        tiling->tiles[i].is_known = kept || box_is_empty(box);
        if (size > 0)
            exchange(tiling->map, box, kept, true);
        free(kept);
    }
    list_unknown(tiling, unknown);
    return unknown->failed ? fail_no_memory(e) : 0;
}

void tiling_remember(const struct tiling *tiling, struct cache *cache)
{
    for (int i = 0; i < tiling->rows * tiling->columns; i++) {
        if (tiling->tiles[i].is_known)
            continue;
        uint8_t kept[PLANES * TILE_SIDE * TILE_SIDE] = {0};
        const size_t size = exchange(tiling->map, place_in_map(tiling, i), kept, false);
        /* Most tiles have no band, as the map starts. */
        const bool is_empty = kept[0] == 255 && memcmp(kept, kept + 1, size / PLANES * 2 - 1) == 0;
        cache_keep(cache, tiling->tiles[i].key, kept, is_empty ? 0 : size);
    }
}

void tiling_free(struct tiling *tiling)
{
    free(tiling->tiles);
}
