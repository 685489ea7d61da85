#include "locate/snap.h"

#include <stdlib.h>
#include <string.h>

#include "image/blobs.h"
#include "ink/mask.h"

struct snapped {
    struct runs *runs;
    struct runs *leftovers; /* ink beside them, which may or may not be in another */
};

/* In thicknesses of the run. */
#define PAST_ENDS 3.0   /* how far its ink is looked for */
#define PAST_SIDES 1.8  /* the same */
#define STICKS_OUT 0.45 /* how far over a side its own ink may reach */
#define FALLS_SHORT                                                                               \
    0.3                 /* how far inside an edge its ink may end; else some was too faint to see \
                         */
#define LETTER_GAP 0.17 /* nearer ink beyond an end is a letter that was left out */
#define MARK_GAP 0.5    /* and so is a point, dash or underscore that is nearer than this */
#define MARK_SIZE 0.42
#define FIGURE_GAP 0.7    /* a larger figure that stands this near, on the same baseline, */
#define FIGURE_HEIGHT 1.2 /* and is this high, is worth reading */
#define NEIGHBOUR_GAP 2.0 /* and so is any ink of its row that stands this near */
#define LEFTOVER_SURENESS 0.7F
#define RULE_LENGTH 1.9      /* a bar or a caret is shorter */
enum { ROWS_PER_SPECK = 7 }; /* a mark has at least a pixel for so many rows of its run */
enum { FAINTEST_RULE = 10, WIDEST_RULE = 3 /* pixels */ };

static bool is_on_rule(const struct image *shade, int x, int y)
{
    return image_row(shade, y)[x] <= 255 - FAINTEST_RULE;
}

/* Whether the column is inked all through the run, and well beyond it, with paper on both sides. */
static bool is_rule(const struct ink_mask *mask, int x)
{
    const struct image *shade = &mask->shade;
    int top = (mask->run.y1 + mask->run.y2) / 2, bottom = top, clear = 0;
    if (x < WIDEST_RULE || x + WIDEST_RULE >= shade->width || !is_on_rule(shade, x, top))
        return false;
    while (top > 0 && is_on_rule(shade, x, top - 1))
        top--;
    while (bottom < shade->height && is_on_rule(shade, x, bottom))
        bottom++;
    if (top >= mask->run.y1 || bottom <= mask->run.y2 ||
        bottom - top < MIN(RULE_LENGTH * box_height(mask->run), shade->height))
        return false;
    int least = 255, most = 0;
    for (int y = top; y < bottom; y++) {
        const uint8_t *p = image_row(shade, y) + x;
        clear += MIN(p[-WIDEST_RULE], p[WIDEST_RULE]) >= p[0] + FAINTEST_RULE / 2;
        if (y >= mask->run.y1 && y < mask->run.y2)
            least = MIN(least, p[0]), most = MAX(most, p[0]);
    }
    /* Tall letters of lines that touch are not of one shade. */
    return 4 * clear > bottom - top && most - least < 2 * FAINTEST_RULE;
}

/* A rule along the run would join the letters that touch it. */
static void erase_level_rules(const struct ink_mask *mask)
{
    for (int y = 0; y < mask->shade.height; y++) {
        uint8_t *row = image_row(&mask->shade, y);
        int x = mask->run.x1;
        while (x < mask->run.x2 && row[x] < mask->threshold)
            x++;
        if (x == mask->run.x2 &&
            (row[0] < mask->threshold || row[mask->shade.width - 1] < mask->threshold))
            memset(row, 255, mask->shade.width);
    }
}

/* A point, a dash, an underscore or a quote. */
static bool is_mark(const struct blob *b, int thickness)
{
    return box_height(b->box) < MARK_SIZE * thickness && box_width(b->box) < 2 * thickness &&
           b->area >= thickness / ROWS_PER_SPECK;
}

/* Takes in what stands close beyond the ends of `ink`, and within `room`. */
static struct box extended(struct box ink, const struct blobs *blobs, struct box room,
                           int thickness)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
            const int gap = MAX(b->box.x1 - ink.x2, ink.x1 - b->box.x2), spare = 1 + thickness / 4;
            const bool is_near = is_mark(b, thickness)
                                     ? gap <= MARK_GAP * thickness && box_width(b->box) < thickness
                                     : gap <= LETTER_GAP * thickness && b->box.y2 <= ink.y2 + spare;
            if (gap >= 0 && is_near && box_holds(room, b->box) && b->box.y2 > ink.y1 &&
                b->box.y1 >= ink.y1 - spare && b->box.y1 <= ink.y2 + spare) {
                ink = box_union(ink, b->box);
                grew = true;
            }
        }
    }
    return ink;
}

/* Of a blob that lies within the run's room. The rest belong to the lines above and below. */
static bool is_own(const struct blob *b, struct box rough, struct box core)
{
    const int thickness = box_height(rough), middle = (b->box.y1 + b->box.y2) / 2;
    if (b->box.x2 <= rough.x1 || b->box.x1 >= rough.x2 || middle < rough.y1 - 1)
        return false;
    if (middle > rough.y2) /* an underscore may hang below the box */
        return is_mark(b, thickness) && box_width(b->box) >= 3 * box_height(b->box) &&
               b->box.y1 <= rough.y2 + thickness / 4;
    return boxes_meet(b->box, core) ||
           box_holds(box_grown(rough, thickness, 1 + thickness / 8), b->box);
}

/* `rough` as it is, if something else than its letters or a frame around them crosses it. */
static struct box fitted(struct box rough, const struct blobs *blobs, struct box room)
{
    const int thickness = box_height(rough), quarter = thickness / 4;
    const struct box core = box_grown(rough, -MIN(quarter, box_width(rough) / 3), -quarter);
    struct box ink = {0};
    for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
        if (box_holds(room, b->box))
            ink = is_own(b, rough, core) ? box_union(ink, b->box) : ink;
        else if (boxes_meet(b->box, core) && !box_holds(b->box, box_grown(core, 1, quarter)))
            return rough;
    }
    if (box_is_empty(ink))
        return rough;
    ink = extended(ink, blobs, room, thickness);
    const int slack = 1 + (int)(FALLS_SHORT * thickness);
    if (2 * box_height(ink) < thickness) /* a dash is told from a stroke by its length */
        ink.y1 = rough.y1, ink.y2 = rough.y2;
    return (struct box){ink.x1 > rough.x1 + slack ? rough.x1 : ink.x1,
                        ink.y1 > rough.y1 + slack ? rough.y1 : ink.y1,
                        ink.x2 < rough.x2 - slack ? rough.x2 : ink.x2,
                        ink.y2 < rough.y2 - slack ? rough.y2 : ink.y2};
}

/* The large figures on one side of a run, as in "6 days", which a detector may take for an icon. */
static struct box figures_beside(struct box ink, int side, const struct blobs *blobs,
                                 const struct image *shade)
{
    const int thickness = box_height(ink);
    struct box figures = {0};
    for (bool grew = true; grew;) {
        const struct box all = box_union(ink, figures);
        grew = false;
        for (const struct blob *b = blobs->items; !grew && b < blobs->items + blobs->count; b++) {
            const int gap = side > 0 ? b->box.x1 - all.x2 : all.x1 - b->box.x2;
            grew = gap >= 0 && gap <= FIGURE_GAP * thickness &&
                   3 * abs(b->box.y2 - ink.y2) <= thickness &&
                   box_height(b->box) >= FIGURE_HEIGHT * thickness &&
                   6 * box_width(b->box) > box_height(b->box) &&
                   box_width(b->box) < box_height(b->box) &&
                   box_holds(box_grown(image_box(shade), -1, -1), b->box);
            figures = grew ? box_union(figures, b->box) : figures;
        }
    }
    return figures;
}

/* The nearest character or word on one side of a run, as high as that; it may be a mere stroke. */
static struct box neighbour_beside(struct box ink, int side, const struct blobs *blobs,
                                   struct box room)
{
    const int thickness = box_height(ink);
    struct box found = {0};
    for (;;) {
        double reach = (box_is_empty(found) ? NEIGHBOUR_GAP : LETTER_GAP) * thickness;
        const struct box all = box_union(ink, found);
        const struct blob *nearest = NULL;
        for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
            const int gap = side > 0 ? b->box.x1 - all.x2 : all.x1 - b->box.x2;
            const bool is_beyond = side > 0 ? b->box.x2 > all.x2 : b->box.x1 < all.x1;
            if (is_beyond && gap <= reach && gap > -thickness && b->box.y2 > ink.y1 &&
                b->box.y1 < ink.y2)
                nearest = b, reach = gap;
        }
        if (!nearest)
            break;
        if (!box_holds(room, nearest->box))
            return (struct box){0};
        found = box_union(found, nearest->box);
    }
    return box_is_empty(found) ? found
                               : box_union(found, (struct box){found.x1, ink.y1, found.x2, ink.y2});
}

/* Adds what lies of the run between two columns of the mask. */
static int add_part(const struct ink_mask *mask, struct run run, int from, int to,
                    const struct snapped *out, struct error *e)
{
    const struct box between = {from, 0, to, mask->shade.height};
    const struct box rough = box_moved(box_intersection(mask->run, between), -from, 0);
    if (box_width(rough) < MIN(box_width(mask->run), box_height(rough) / 3) || box_is_empty(rough))
        return 0;
    const struct image shade = image_view(&mask->shade, between);
    /* What is cut off by the edge of the mask is not whole, unless the picture ends there too. */
    struct box room = box_grown(rough, shade.width, 1 + (int)(STICKS_OUT * box_height(rough)));
    const int reach = (int)(PAST_ENDS * run.thickness);
    room.x1 = from == 0 && mask->run.x1 >= reach;
    room.x2 = shade.width - (to == mask->shade.width && to - mask->run.x2 >= reach);
    struct blobs blobs = {0};
    int status = blobs_find(&shade, mask->threshold, &blobs, e);
    const struct box ink = fitted(rough, &blobs, room);
    if (status == 0)
        status =
            runs_add(out->runs, run_in_box(run, ink_mask_place(mask, box_moved(ink, from, 0))), e);
    run.sureness = LEFTOVER_SURENESS;
    for (int side = -1; status == 0 && side <= 1 && !mask->is_transposed; side += 2) {
        struct box left = figures_beside(ink, side, &blobs, &shade);
        left = box_is_empty(left) ? neighbour_beside(ink, side, &blobs, room) : left;
        left = box_moved(left, from, 0);
        if (!box_is_empty(left))
            status = runs_add(out->leftovers, run_in_box(run, ink_mask_place(mask, left)), e);
    }
    blobs_free(&blobs);
    return status;
}

static int add_parts(const struct ink_mask *mask, struct run run, const struct snapped *out,
                     struct error *e)
{
    const int width = mask->shade.width;
    bool *rules = calloc(width + 1, sizeof *rules);
    if (!rules)
        return fail_no_memory(e);
    for (int x = 0; x < width; x++)
        rules[x] = is_rule(mask, x);
    erase_level_rules(mask);
    int status = 0;
    for (int from = 0, x = 0; status == 0 && x <= width; x++)
        if (x == width || rules[x]) {
            status = add_part(mask, run, from, x, out, e);
            from = x + 1;
        }
    free(rules);
    return status;
}

static int snap_run(const struct image *picture, struct run run, const struct snapped *out,
                    struct error *e)
{
    const struct box box = box_intersection(run_bounds(&run), image_box(picture));
    if (box_is_empty(box))
        return 0;
    if (!run_is_square(&run))
        return runs_add(out->runs, run, e);
    run = run_in_box(run, box);
    struct ink_mask mask;
    int status = ink_mask_make(picture, &run, (int)(PAST_ENDS * run.thickness),
                               (int)(PAST_SIDES * run.thickness), &mask, e);
    if (status == 0)
        status = mask.is_plain ? add_parts(&mask, run, out, e) : runs_add(out->runs, run, e);
    image_free(&mask.shade);
    return status;
}

static bool meets_any(const struct run *run, const struct runs *runs)
{
    const struct box box = box_grown(run_bounds(run), -1, -1);
    for (size_t i = 0; i < runs->count; i++)
        if (boxes_meet(box, run_bounds(&runs->items[i])))
            return true;
    return false;
}

int snap_runs(const struct image *picture, const struct runs *rough, const struct stop *stop,
              struct runs *out, struct error *e)
{
    struct runs leftovers = {.max_lines = 2 * out->max_lines};
    const struct snapped snapped = {out, &leftovers};
    int status = 0;
    for (size_t i = 0; status == 0 && i < rough->count; i++)
        status = stop_check(stop, e) < 0 ? -1 : snap_run(picture, rough->items[i], &snapped, e);
    for (size_t i = 0; status == 0 && i < leftovers.count; i++)
        if (!meets_any(&leftovers.items[i], out))
            status = runs_add(out, leftovers.items[i], e);
    runs_free(&leftovers);
    return status;
}
