#include "image/transparency.h"

#include <stdlib.h>

#include "image/blobs.h"

enum {
    COLOUR_EDGE = 12, /* the least step between neighbours that counts as an edge */
    HOLDER_ROWS = 7,  /* a lower shape has no room for a letter */
};

/* The solid pixels of a shape, and their edges. */
struct survey {
    int most_alpha;
    size_t solid, rim, colour_edges; /* the rim is where solid meets see-through */
    size_t rim_sums[3];
};

/* The least alpha that is as good as `most`. */
static int solid_alpha(int most)
{
    return most - most / 10;
}

static void alpha_range(const struct image *picture, int *least, int *most)
{
    const int step = picture->channels, end = picture->width * step;
    int low = 255, high = 0;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *row = image_row(picture, y);
        for (int i = step - 1; i < end; i += step) {
            low = MIN(low, row[i]);
            high = MAX(high, row[i]);
        }
    }
    *least = low;
    *most = high;
}

static void copy_alpha(const struct image *picture, const struct image *out)
{
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *alpha = image_row(picture, y) + picture->channels - 1;
        uint8_t *to = image_row(out, y);
        for (int x = 0; x < picture->width; x++)
            to[x] = 255 - alpha[x * picture->channels];
    }
}

/* Colours that were multiplied by alpha change with it, and that is no edge. */
static bool colours_differ(const uint8_t *a, const uint8_t *b, int colours)
{
    const int least = COLOUR_EDGE + abs(a[colours] - b[colours]);
    bool differ = false;
    for (int c = 0; c < colours; c++)
        differ |= abs(a[c] - b[c]) >= least;
    return differ;
}

static void survey_run(const struct image *picture, const struct dark_span *run, struct survey *s)
{
    const int step = picture->channels, colours = step - 1, solid = solid_alpha(s->most_alpha);
    const uint8_t *p = image_row(picture, run->y) + (size_t)run->x1 * step;
    for (int x = run->x1; x < run->x2; x++, p += step) {
        if (p[colours] < solid)
            continue;
        const uint8_t *around[] = {x > 0 ? p - step : p, run->y > 0 ? p - picture->stride : p,
                                   x + 1 < picture->width ? p + step : p,
                                   run->y + 1 < picture->height ? p + picture->stride : p};
        s->solid++;
        for (int i = 0; i < 4; i++) {
            const bool is_rim = around[i][colours] < solid;
            s->rim += is_rim;
            s->colour_edges += !is_rim && i < 2 && colours_differ(p, around[i], colours);
            for (int c = 0; is_rim && c < colours; c++)
                s->rim_sums[c] += p[c];
        }
    }
}

/* Whether a shape is a panel or an outline that holds letters, and not a letter itself. */
static bool holds_text(const struct survey *s, int rows)
{
    const bool strokes = 5 * s->solid < s->rim * rows;
    return rows >= HOLDER_ROWS && s->colour_edges > 0 && !(strokes && 3 * s->colour_edges < s->rim);
}

/* Tags the shapes that hold text, and sums up their surveys. */
static int find_holders(const struct image *picture, struct blobs *shapes, struct survey *all,
                        struct error *e)
{
    struct survey *surveys = calloc(shapes->count + 1, sizeof *surveys);
    if (!surveys)
        return fail_no_memory(e);
    for (const struct dark_span *r = shapes->runs; r < shapes->runs + shapes->run_count; r++) {
        const struct image part = image_view(picture, (struct box){r->x1, r->y, r->x2, r->y + 1});
        int least, most;
        alpha_range(&part, &least, &most);
        surveys[r->blob].most_alpha = MAX(surveys[r->blob].most_alpha, most);
    }
    for (const struct dark_span *r = shapes->runs; r < shapes->runs + shapes->run_count; r++)
        survey_run(picture, r, &surveys[r->blob]);
    for (int i = 0; i < shapes->count; i++) {
        shapes->items[i].tag = holds_text(&surveys[i], box_height(shapes->items[i].box));
        if (!shapes->items[i].tag)
            continue;
        all->solid += surveys[i].solid;
        all->rim += surveys[i].rim;
        for (int c = 0; c < 3; c++)
            all->rim_sums[c] += surveys[i].rim_sums[c];
    }
    free(surveys);
    return 0;
}

/* In the pixels' own colours, unless there is an `ink`. */
static void lay_run(const struct image *picture, struct dark_span run, const int *ink,
                    const int backdrop[3], const struct image *out)
{
    const int colours = out->channels;
    const uint8_t *p = image_row(picture, run.y) + (size_t)run.x1 * picture->channels;
    uint8_t *to = image_row(out, run.y) + (size_t)run.x1 * colours;
    for (int x = run.x1; x < run.x2; x++, p += picture->channels)
        for (int c = 0; c < colours; c++)
            *to++ =
                ((ink ? *ink : p[c]) * p[colours] + backdrop[c] * (255 - p[colours]) + 127) / 255;
}

/* On a backdrop of their rim's colour, panels and outlines have no edge left. Bare letters may have
 * that very colour, so they are drawn in black or white. */
static int lay_on_rim_colour(const struct image *picture, const struct blobs *shapes,
                             const struct survey *holders, struct image *out, struct error *e)
{
    const int colours = picture->channels - 1;
    int backdrop[3] = {0}, sum = 0;
    for (int c = 0; c < colours; c++)
        sum += backdrop[c] = (int)(holders->rim_sums[c] / MAX(holders->rim, 1));
    const int ink = sum >= 128 * colours ? 0 : 255;
    image_free(out);
    if (image_new(out, picture->width, picture->height, colours, e) < 0)
        return -1;
    for (int y = 0; y < picture->height; y++)
        lay_run(picture, (struct dark_span){.x2 = picture->width, .y = y}, NULL, backdrop, out);
    for (const struct dark_span *r = shapes->runs; r < shapes->runs + shapes->run_count; r++)
        if (!shapes->items[r->blob].tag)
            lay_run(picture, *r, &ink, backdrop, out);
    return 0;
}

int make_opaque(const struct image *picture, struct image *out, struct error *e)
{
    int least = 255, most = 255;
    if (image_has_alpha(picture))
        alpha_range(picture, &least, &most);
    if (most > 0 && least >= solid_alpha(most)) {
        *out = image_view(picture, image_box(picture));
        return 0;
    }
    if (image_new(out, picture->width, picture->height, 1, e) < 0)
        return -1;
    copy_alpha(picture, out);
    /* A faint veil or shadow does not join shapes. */
    const int faint = most / 8;
    struct blobs shapes = {0};
    struct survey holders = {0};
    int status = blobs_find(out, 255 - faint, &shapes, e);
    if (status == 0)
        status = find_holders(picture, &shapes, &holders, e);
    if (status == 0 && holders.solid > 0)
        status = lay_on_rim_colour(picture, &shapes, &holders, out, e);
    blobs_free(&shapes);
    if (status < 0)
        image_free(out);
    return status;
}
