#include "ink/bands.h"

#include <stdlib.h>

#include "ink/clutter.h"
#include "ink/levels.h"

enum { MIN_TEXT_HEIGHT = 5, FEW = 5, MERGE_ROUNDS = 4, MAX_COLUMN_DEPTH = 6 };

/* Blobs at about one height: a line, or a slice of one such as the dots over its i's. */
struct band {
    struct blob **first, **end;
    struct box box; /* without its dots, which may be specks, unless it has only dots */
    bool only_dots;
    int64_t area;
    int letters;          /* blobs that are no marks */
    int tallest, largest; /* blob; glyph_size */
    double size_sum;      /* of glyph_size, weighted by area */
    double stroke_sum;    /* likewise */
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

/* `next` holds the blobs that follow the band's in the list. */
static void absorb(struct band *band, const struct band *next)
{
    if (band->only_dots == next->only_dots)
        band->box = box_union(band->box, next->box);
    else if (band->only_dots)
        band->box = next->box;
    band->only_dots &= next->only_dots;
    band->end = next->end;
    band->area += next->area;
    band->letters += next->letters;
    band->tallest = MAX(band->tallest, next->tallest);
    band->largest = MAX(band->largest, next->largest);
    band->size_sum += next->size_sum;
    band->stroke_sum += next->stroke_sum;
}

static struct band band_of(struct blob **item)
{
    const struct blob *b = *item;
    return (struct band){.first = item,
                         .end = item + 1,
                         .box = b->box,
                         .only_dots = blob_is_dot(b),
                         .area = b->area,
                         .letters = !blob_is_mark(b),
                         .tallest = box_height(b->box),
                         .largest = glyph_size(b),
                         .size_sum = (double)b->area * glyph_size(b),
                         .stroke_sum = (double)b->area * blob_stroke(b)};
}

static int blob_count(const struct band *b)
{
    return (int)(b->end - b->first);
}

/* The size of its type. A few blobs may be the parts of one glyph. */
static double band_size(const struct band *b)
{
    return blob_count(b) <= FEW ? b->largest : b->size_sum / (double)b->area;
}

static double band_stroke(const struct band *b)
{
    return b->stroke_sum / (double)b->area;
}

static int gap_between(const struct band *upper, const struct band *lower)
{
    return lower->box.y1 - upper->box.y2;
}

/* A close row of dashes or dots. */
static bool is_broken_rule(const struct band *b)
{
    return b->letters == 0 && blob_count(b) > FEW && box_height(b->box) <= b->tallest + 1 &&
           box_width(b->box) < 3 * blob_count(b) * band_size(b);
}

/* Two bands that may be slices of one line. */
struct pair {
    const struct band *heavy, *light;
    struct box box;
    int gap, heavy_height, light_height;
};

/* As in 三, こ, = and 品. */
static bool form_square_glyphs(const struct pair *p)
{
    int width = box_width(p->box), height = box_height(p->box);
    double size = band_size(p->heavy);
    bool complete = p->heavy->letters > 2 && p->heavy_height >= 0.9 * size;
    double tallest = p->heavy->letters + p->light->letters ? 1.45 : 1.8;
    if (!complete && height <= tallest * size && band_size(p->light) <= 2.5 * size)
        return true;
    return blob_count(p->heavy) + blob_count(p->light) <= 3 && 7 * p->gap <= height &&
           10 * width >= 7 * height && 10 * width <= 13 * height;
}

/* As in : and ; */
static bool form_colons(const struct pair *p)
{
    return p->light->letters == 0 && band_size(p->light) <= 2 * p->light_height &&
           band_size(p->heavy) <= 3 * p->light_height + 1 && p->gap <= 6 * p->light_height &&
           p->heavy_height < 5 * band_stroke(p->heavy);
}

/* As in i, ! and ä, or an underscore. */
static bool dots_belong(const struct pair *p)
{
    double size = MAX(p->heavy_height, band_size(p->heavy));
    bool slight = p->light->letters == 0 || (p->light_height < 4 * band_stroke(p->light) &&
                                             2 * p->light_height < p->heavy_height);
    bool small = band_size(p->light) <= 0.55 * size;
    return slight && band_size(p->light) <= 1.5 * size && p->gap <= (small ? 0.55 : 0.3) * size;
}

static bool belong_together(const struct band *upper, const struct band *lower)
{
    const struct band *heavy = upper->area > lower->area ? upper : lower;
    const struct band *light = heavy == upper ? lower : upper;
    const struct pair p = {heavy,
                           light,
                           box_union(upper->box, lower->box),
                           gap_between(upper, lower),
                           box_height(heavy->box),
                           box_height(light->box)};
    int height = box_height(p.box);
    if (-2 * p.gap >= MIN(p.light_height, p.heavy_height)) /* they overlap by half */
        return true;
    if (p.gap <= 0 && height <= 1.3 * MAX(band_size(heavy), band_size(light))) /* commas, quotes */
        return true;
    if (is_broken_rule(upper) != is_broken_rule(lower))
        return false;
    if (light->box.x1 > heavy->box.x2 + height / 2 || light->box.x2 < heavy->box.x1 - height / 2)
        return false;
    if (band_stroke(light) < 0.45 * band_stroke(heavy) && band_size(light) < 0.3 * band_size(heavy))
        return p.gap <= 0; /* specks */
    return form_square_glyphs(&p) || form_colons(&p) || dots_belong(&p);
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
        } else {
            absorb(last, here);
        }
    }
    return kept;
}

/* Whether a small blob is near enough to a line's letters to be punctuation. */
static bool is_punctuation(const struct blob *b, struct box letters, struct box ink, double stroke,
                           int size)
{
    struct box beside =
        box_grown((struct box){ink.x1, letters.y1, ink.x2, letters.y2}, size, size / 5);
    struct box over = box_grown(letters, 0, size / 2 + 1);
    return (double)b->area >= 0.3 * stroke * stroke &&
           (boxes_meet(b->box, beside) || boxes_meet(b->box, over));
}

/* The box of the band's letters and strokes, with the dots that lie near them. The blobs are
 * sorted from the left. */
static struct box trim_band(const struct band *band)
{
    struct box letters = {0};
    double stroke = band_stroke(band), size = band_size(band);
    for (struct blob **b = band->first; b < band->end; b++)
        if (3 * glyph_size(*b) >= size &&
            (band->letters == 0 || blob_count(band) <= 2 || !blob_is_dot(*b)))
            letters = box_union(letters, (*b)->box);
    struct box ink = letters;
    const int reach = (int)MAX(size, box_height(letters));
    for (struct blob **b = band->first; b < band->end; b++)
        if (is_punctuation(*b, letters, ink, stroke, reach))
            ink = box_union(ink, (*b)->box);
    for (struct blob **b = band->end; b-- > band->first;)
        if (is_punctuation(*b, letters, ink, stroke, reach))
            ink = box_union(ink, (*b)->box);
    return ink;
}

/* In a picture with no letter to compare with: 一, 三, = or a colon, but no bar and no dust. */
static bool is_lone_symbol(const struct grouping *g, const struct band *band, struct box ink)
{
    int room = box_height(g->picture);
    double size = band_size(band);
    if (blob_count(band) < g->page->blobs.count / 3 && size < 12)
        return false;
    if (!band->only_dots) {
        bool bar = blob_count(band) == 1 && 2 * band->tallest > room && size < 5 * band->tallest;
        return !bar && size >= MIN_TEXT_HEIGHT && size <= 3 * room;
    }
    bool in_one_column = box_width(ink) <= 2 * band->tallest;
    return blob_count(band) == g->page->blobs.count && blob_count(band) <= FEW &&
           box_height(ink) > 2 * band->tallest && (in_one_column || 4 * box_height(ink) >= room);
}

static bool is_text(const struct grouping *g, const struct band *band, struct box ink, int height)
{
    double size = band_size(band);
    if (height < MIN_TEXT_HEIGHT || is_broken_rule(band))
        return false;
    bool one_stroke = blob_count(band) == 1 && (*band->first)->runs <= band->tallest + 1;
    if (one_stroke && size < 0.6 * g->type.height &&
        5 * box_width(ink) >= 4 * box_height(ink)) /* an ornament */
        return false;
    if (band->letters > 0) /* unless they are crumbs beside the real text */
        return 2 * size > g->type.height || band->tallest > 4 * band_stroke(band) ||
               band->letters > FEW;
    if (g->type.height)
        return size >= (box_height(ink) > 2 * band->tallest ? 0.5 : 0.8) * g->type.height &&
               size <= 2 * g->type.height;
    return is_lone_symbol(g, band, ink);
}

static void add_line(const struct grouping *g, const struct band *band)
{
    sort_blobs(band->first, band->end, by_left);
    struct box ink = trim_band(band);
    int square = MIN((int)(0.9 * band_size(band)), 3 * box_height(g->picture));
    int height = MAX(box_height(ink), band->letters > 1 ? 0 : square);
    bool text = is_text(g, band, ink, height);
    int tag = g->page->count + 1;
    for (struct blob **b = band->first; b < band->end; b++) {
        bool near = boxes_meet((*b)->box, box_grown(ink, 1, 1));
        (*b)->tag = text && near ? tag : 0;
    }
    if (text)
        g->page->lines[g->page->count++] = (struct text_line){ink, height, tag};
}

/* The first blob to the right of the band's widest upright gap, if that is wider than a space. */
static struct blob **find_gutter(const struct band *band)
{
    sort_blobs(band->first, band->end, by_left);
    struct blob **found = NULL;
    int right = (*band->first)->box.x2, widest = (int)(1.5 * band_size(band));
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
    for (int bottom = 0; first < end; first++) {
        struct band single = band_of(first);
        if (count > 0 && core_top(*first) < bottom)
            absorb(&bands[count - 1], &single);
        else
            bands[count++] = single;
        bottom = MAX(bottom, core_bottom(*first));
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
        bool tangled = b->letters > FEW && box_height(b->box) > 2.2 * band_size(b);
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

int page_find_lines(const struct image *grey, struct page *page, struct error *e)
{
    struct grouping g = {.page = page, .picture = image_box(grey)};
    darken_pale_rows(grey);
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

void page_free(struct page *page)
{
    blobs_free(&page->blobs);
    free(page->lines);
    *page = (struct page){0};
}
