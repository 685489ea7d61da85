#include "image/layout.h"

#include <stdlib.h>

#include "image/clutter.h"

enum { MIN_TEXT_HEIGHT = 5, MERGE_ROUNDS = 4, MAX_COLUMN_DEPTH = 6 };

/* Blobs at about one height: a line, or a slice of one such as the dots over its i's. */
struct band {
    struct blob **first, **end;
    struct box box;
    int64_t area;
    int letters;       /* blobs that are no marks */
    int tallest;       /* blob */
    double size_sum;   /* of glyph_size, weighted by area */
    double stroke_sum; /* likewise */
};

struct grouping {
    struct page *page;
    struct type_size type;
    struct box picture;
};

/* The middle third of a blob's rows. Those of neighbouring lines are apart even where their
 * ascenders and descenders interlock. */
static int core_top(const struct blob *b)
{
    return b->box.y1 + box_height(b->box) / 3;
}

static int core_bottom(const struct blob *b)
{
    return b->box.y2 - box_height(b->box) / 3;
}

static int by_core(const void *a, const void *b)
{
    return core_top(*(struct blob *const *)a) - core_top(*(struct blob *const *)b);
}

static int by_left(const void *a, const void *b)
{
    return (*(struct blob *const *)a)->box.x1 - (*(struct blob *const *)b)->box.x1;
}

static void sort_blobs(struct blob **first, struct blob **end,
                       int (*order)(const void *, const void *))
{
    qsort(first, end - first, sizeof(struct blob *), order);
}

/* The least size of the glyph that the blob is part of. Han and kana are square, so a simple wide
 * part tells the height; letters that have run together do not. */
static int glyph_size(const struct blob *b)
{
    int width = box_width(b->box), height = box_height(b->box);
    bool one_part =
        b->runs <= 3 * height && (width <= 3 * height || (float)height < 5 * blob_stroke(b));
    return one_part || blob_is_mark(b) ? MAX(width, height) : height;
}

static struct band band_of(struct blob **first, struct blob **end)
{
    struct band band = {.first = first, .end = end};
    for (struct blob **b = first; b < end; b++) {
        band.box = box_union(band.box, (*b)->box);
        band.area += (*b)->area;
        band.letters += !blob_is_mark(*b);
        band.tallest = MAX(band.tallest, box_height((*b)->box));
        band.size_sum += (double)(*b)->area * glyph_size(*b);
        band.stroke_sum += (double)(*b)->area * blob_stroke(*b);
    }
    return band;
}

static double band_size(const struct band *b)
{
    return b->size_sum / (double)b->area;
}

static double band_stroke(const struct band *b)
{
    return b->stroke_sum / (double)b->area;
}

static int gap_between(const struct band *upper, const struct band *lower)
{
    return lower->box.y1 - upper->box.y2;
}

/* Whether the bands are slices of one line. */
static bool belong_together(const struct band *upper, const struct band *lower)
{
    const struct band *heavy = upper->area > lower->area ? upper : lower;
    const struct band *light = heavy == upper ? lower : upper;
    int gap = gap_between(upper, lower), height = box_height(box_union(upper->box, lower->box));
    int light_height = box_height(light->box), heavy_height = box_height(heavy->box);
    if (-2 * gap >= MIN(light_height, heavy_height)) /* they overlap by half */
        return true;
    if (height <= 1.3 * band_size(heavy) && gap <= 0) /* commas, quotes */
        return true;
    if (light->box.x1 > heavy->box.x2 + height / 2 || light->box.x2 < heavy->box.x1 - height / 2)
        return false;
    if (band_stroke(light) < 0.45 * band_stroke(heavy)) /* specks, or a hairline */
        return gap <= 0;
    if (height <= 1.45 * band_size(heavy) && band_size(light) <= 2 * band_size(heavy)) /* 三 こ = */
        return true;
    if (heavy->letters == 0 && light->letters == 0 && heavy_height <= 2 * light_height) /* : */
        return gap <= 6 * light_height && band_size(heavy) <= 2 * heavy_height;
    bool dots = light->letters == 0 ||
                (light_height < 4 * band_stroke(light) && 2 * light_height < heavy_height);
    return dots && gap <= 0.6 * MAX(heavy_height, band_size(heavy)) &&
           band_size(light) <= 1.5 * heavy_height; /* i ! ä ; */
}

/* A band joins the nearer of its neighbours first. Returns the new count. */
static int merge_bands(struct band *bands, int count)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        struct band *last = kept ? &bands[kept - 1] : NULL, *here = &bands[i], *next = here + 1;
        if (!last || !belong_together(last, here) ||
            (i + 1 < count && gap_between(here, next) < gap_between(last, here) &&
             belong_together(here, next))) {
            bands[kept++] = *here;
            continue;
        }
        last->end = here->end;
        last->box = box_union(last->box, here->box);
        last->area += here->area;
        last->letters += here->letters;
        last->tallest = MAX(last->tallest, here->tallest);
        last->size_sum += here->size_sum;
        last->stroke_sum += here->stroke_sum;
    }
    return kept;
}

static bool is_dust(const struct blob *b, double stroke)
{
    return (double)b->area < 0.5 * stroke * stroke;
}

/* The box of the band's letters and strokes, with the dots that lie near them. The blobs are
 * sorted from the left. */
static struct box trim_band(const struct band *band)
{
    struct box ink = {0};
    double stroke = band_stroke(band), size = band_size(band);
    for (struct blob **b = band->first; b < band->end; b++)
        if (3 * glyph_size(*b) >= size)
            ink = box_union(ink, (*b)->box);
    const int reach = (int)MAX(size, box_height(ink));
    for (struct blob **b = band->first; b < band->end; b++)
        if (!is_dust(*b, stroke) && (*b)->box.x2 > ink.x1 && (*b)->box.x1 < ink.x2 + reach)
            ink = box_union(ink, (*b)->box);
    for (struct blob **b = band->end; b-- > band->first;)
        if (!is_dust(*b, stroke) && (*b)->box.x1 < ink.x1 && (*b)->box.x2 > ink.x1 - reach / 2)
            ink = box_union(ink, (*b)->box);
    return ink;
}

/* Dots and level strokes alone are text only where they are as large as text would be. */
static bool is_text(const struct grouping *g, const struct band *band, struct box ink, int height)
{
    if (height < MIN_TEXT_HEIGHT)
        return false;
    if (band->letters > 0)
        return true;
    if (g->type.height)
        return 10 * band_size(band) >= 7 * g->type.height && band_size(band) <= 2 * g->type.height;
    int room = box_height(g->picture);
    if (band_size(band) >= 2 * band->tallest)
        return band_size(band) <= 3 * room;
    return band->tallest >= 2 && box_height(ink) > 2 * band->tallest && 6 * height >= room &&
           band->end - band->first == g->page->blobs.count;
}

static void add_line(const struct grouping *g, const struct band *band)
{
    sort_blobs(band->first, band->end, by_left);
    struct box ink = trim_band(band);
    int height = MAX(box_height(ink), band->letters > 1 ? 0 : (int)(0.9 * band_size(band)));
    bool text = is_text(g, band, ink, height);
    int tag = g->page->count + 1;
    for (struct blob **b = band->first; b < band->end; b++) {
        bool near = !box_is_empty(box_intersection((*b)->box, box_grown(ink, 1, 1)));
        (*b)->tag = text && near ? tag : TAG_CLUTTER;
    }
    if (text)
        g->page->lines[g->page->count++] = (struct text_line){ink, height, tag};
}

/* The first blob to the right of the band's widest upright gap, if that is wider than a space. */
static struct blob **find_gutter(const struct band *band)
{
    sort_blobs(band->first, band->end, by_left);
    struct blob **found = NULL;
    int right = (*band->first)->box.x2, widest = (int)band_size(band);
    for (struct blob **b = band->first; b < band->end; b++) {
        if ((*b)->box.x1 - right > widest) {
            widest = (*b)->box.x1 - right;
            found = b;
        }
        right = MAX(right, (*b)->box.x2);
    }
    return found;
}

/* Fills `bands` from the top, and returns their count. */
static int find_bands(struct blob **first, struct blob **end, struct band *bands)
{
    sort_blobs(first, end, by_core);
    int count = 0;
    while (first < end) {
        struct blob **next = first;
        for (int bottom = core_bottom(*first); next < end && core_top(*next) < bottom; next++)
            bottom = MAX(bottom, core_bottom(*next));
        bands[count++] = band_of(first, next);
        first = next;
    }
    for (int round = 0; round < MERGE_ROUNDS; round++)
        count = merge_bands(bands, count);
    return count;
}

static int group(const struct grouping *g, struct blob **first, struct blob **end, int depth,
                 struct error *e)
{
    if (first == end)
        return 0;
    struct band *bands = malloc(MIN(end - first, box_height(g->picture)) * sizeof *bands);
    if (!bands)
        return fail_no_memory(e);
    int count = find_bands(first, end, bands), status = 0;
    for (const struct band *b = bands; b < bands + count && status == 0; b++) {
        /* Columns whose lines are out of step run together into one tall band. */
        bool tangled = b->letters > 3 && box_height(b->box) > 2.2 * band_size(b);
        struct blob **gutter = tangled && depth < MAX_COLUMN_DEPTH ? find_gutter(b) : NULL;
        if (!gutter)
            add_line(g, b);
        else if (group(g, b->first, gutter, depth + 1, e) < 0 ||
                 group(g, gutter, b->end, depth + 1, e) < 0)
            status = -1;
    }
    free(bands);
    return status;
}

/* An icon beside two lines, or two letters that touch across them, would tie the lines together.
 * Such a blob is taller than the type, with small blobs stacked beside it; a heading has none. */
static bool spans_lines(const struct blob *b, const int *cores, struct type_size type)
{
    if (!type.height || 2 * box_height(b->box) < 3 * type.height)
        return false;
    int lines = 0;
    for (int y = b->box.y1, last = -type.height; y < b->box.y2; y++) {
        if (cores[y] >= 3 && y - last >= type.height) {
            lines++;
            last = y;
        }
    }
    return lines >= 2;
}

/* Lists the blobs that take part in grouping, and returns the end of the list. */
static struct blob **choose_blobs(const struct grouping *g, int *cores, struct blob **list)
{
    const struct blobs *blobs = &g->page->blobs;
    for (struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
        int height = box_height(b->box);
        if (b->tag != TAG_CLUTTER && 10 * height >= 6 * g->type.height &&
            2 * height < 3 * g->type.height)
            for (int y = core_top(b); y < core_bottom(b); y++)
                cores[y]++;
    }
    for (struct blob *b = blobs->items; b < blobs->items + blobs->count; b++)
        if (b->tag != TAG_CLUTTER && !spans_lines(b, cores, g->type))
            *list++ = b;
    return list;
}

/* A crop often catches the edge of the line above or below. */
static void drop_cut_lines(struct page *page, int picture_height)
{
    int tallest = 0, kept = 0;
    for (int i = 0; i < page->count; i++)
        tallest = MAX(tallest, box_height(page->lines[i].ink));
    for (int i = 0; i < page->count; i++) {
        struct box ink = page->lines[i].ink;
        bool cut = ink.y1 == 0 || ink.y2 == picture_height;
        int neighbour = box_height(page->lines[i ? i - 1 : MIN(1, page->count - 1)].ink);
        if (!cut || 10 * box_height(ink) >= 6 * MIN(tallest, neighbour))
            page->lines[kept++] = page->lines[i];
    }
    page->count = kept;
}

int layout_find(const struct image *grey, struct page *page, struct error *e)
{
    struct grouping g = {.page = page, .picture = image_box(grey)};
    if (find_text_blobs(grey, &page->blobs, &g.type, e) < 0)
        return -1;
    if (page->blobs.count == 0)
        return 0;
    page->lines = malloc(page->blobs.count * sizeof *page->lines);
    struct blob **list = malloc(page->blobs.count * sizeof(struct blob *));
    int *cores = calloc(grey->height, sizeof *cores); /* of ordinary letters, in each row */
    int status = page->lines && list && cores ? group(&g, list, choose_blobs(&g, cores, list), 0, e)
                                              : fail_no_memory(e);
    free(list);
    free(cores);
    if (status == 0)
        drop_cut_lines(page, grey->height);
    return status;
}

void layout_free(struct page *page)
{
    blobs_free(&page->blobs);
    free(page->lines);
    *page = (struct page){0};
}
