#include "read/line.h"

#include <stdlib.h>

#include "ink/mask.h"

#define WIDEST_CHARACTER 1.3 /* in thicknesses of its run */
#define STRAY_COST 0.4       /* of parting characters a pixel from halfway, in pixels of ink */

/* What a column of a run's mask holds. */
struct slice {
    int ink; /* pixels */
    int top, bottom;
};

/* The ink along a run. On artwork, or at a slant, there are no slices. */
struct profile {
    struct ink_mask mask;
    struct slice *slices;
    int floor;     /* the ink that an underline gives every slice */
    double origin; /* the slice at the run's middle */
};

static int profile_make(const struct image *surface, const struct run *run, struct profile *p,
                        struct error *e)
{
    if (!run_is_square(run))
        return 0;
    const int fringe = run->is_tight ? 2 : 0;
    if (ink_mask_make(surface, run, fringe, fringe, &p->mask, e) < 0)
        return -1;
    const struct image *shade = &p->mask.shade;
    const struct box box = p->mask.run;
    if (!p->mask.is_plain)
        return 0;
    if (!(p->slices = calloc(shade->width, sizeof *p->slices)))
        return fail_no_memory(e);
    for (int y = box.y1; y < box.y2; y++) {
        const uint8_t *row = image_row(shade, y);
        for (int x = 0; x < shade->width; x++)
            if (row[x] < p->mask.threshold)
                p->slices[x] = (struct slice){p->slices[x].ink + 1,
                                              p->slices[x].ink ? p->slices[x].top : y, y + 1};
    }
    p->floor = box_height(box) / 8;
    for (int x = box.x1 + box_height(box) / 2; x < box.x2 - box_height(box) / 2; x++)
        p->floor = MIN(p->floor, p->slices[x].ink);
    p->floor *= box_width(box) > 3 * box_height(box);
    p->origin = p->mask.is_transposed ? run->middle.y - p->mask.window.y1
                                      : run->middle.x - p->mask.window.x1;
    return 0;
}

static bool is_inked(const struct profile *p, int x)
{
    return x >= 0 && x < p->mask.shade.width && p->slices[x].ink > p->floor;
}

/* Where a character at `from` ends and one at `to` begins. With `widest`, a space parts them. */
static double boundary(const struct profile *p, double from, double to, bool widest)
{
    const double halfway = (from + to) / 2;
    double best = halfway, least = INFINITY;
    for (int x = (int)(p->origin + from), gap = 0; p->slices && x <= p->origin + to; x++) {
        gap = is_inked(p, x) ? 0 : gap + 1;
        const double place = x + 0.5 * (2 - MAX(gap, 1)) - p->origin;
        const double cost = (gap ? -(widest ? 2.0 : 0.5) * gap : p->slices[x].ink) +
                            STRAY_COST * fabs(place - halfway);
        if (cost < least)
            least = cost, best = place;
    }
    return best;
}

/* The box of the ink between two places along the run. */
static struct box box_between(const struct profile *p, const struct run *run, double from,
                              double to)
{
    struct box ink = {0};
    for (int x = (int)lround(p->origin + from); p->slices && x < lround(p->origin + to); x++)
        if (is_inked(p, x))
            ink = box_union(ink, (struct box){x, p->slices[x].top, x + 1, p->slices[x].bottom});
    const struct run part = run_part(*run, from, fmax(to, from + 1));
    return box_is_empty(ink) ? run_bounds(&part) : ink_mask_place(&p->mask, ink);
}

static double spot_of(const struct reading *reading, int index)
{
    const struct ctc_char *c = &reading->text.chars[index];
    return (reading->places[c->first] + reading->places[c->last]) / 2;
}

/* The nearest character that way which is no space, or -1. */
static int neighbour(const struct ocr_line *line, int index, int step)
{
    do
        index += step;
    while (index >= 0 && index < (int)line->char_count && *line->chars[index].text == ' ');
    return index < (int)line->char_count ? index : -1;
}

/* The network marks a character at one spot. It reaches to the paper on either side of that. */
static double edge_of(const struct profile *p, const struct reading *reading,
                      const struct ocr_line *line, int index, int step)
{
    const double spot = spot_of(reading, index), thickness = reading->run.thickness;
    const double reach = (p->slices ? WIDEST_CHARACTER : 1) * thickness * 0.55;
    const int other = neighbour(line, index, step);
    double edge = step * reading->run.length / 2;
    if (other >= 0) {
        const double far = spot_of(reading, other);
        edge = boundary(p, fmin(spot, far), fmax(spot, far), abs(other - index) > 1);
    }
    return step > 0 ? fmin(edge, spot + reach) : fmax(edge, spot - reach);
}

static struct box clamped(struct box b, struct box outer)
{
    b.x1 = MAX(MIN(b.x1, outer.x2 - 1), outer.x1);
    b.y1 = MAX(MIN(b.y1, outer.y2 - 1), outer.y1);
    return (struct box){b.x1, b.y1, MAX(MIN(b.x2, outer.x2), b.x1 + 1),
                        MAX(MIN(b.y2, outer.y2), b.y1 + 1)};
}

static int place_chars(const struct scene *scene, const struct reading *reading,
                       struct ocr_line *line, struct error *e)
{
    struct profile profile = {0};
    const struct profile none = {0};
    const int status = profile_make(&scene->surface, &reading->run, &profile, e);
    for (int i = 0; status == 0 && i < reading->text.count; i++) {
        const double spot = spot_of(reading, i), half = reading->run.thickness / 8;
        const struct box box =
            *line->chars[i].text == ' '
                ? box_between(&none, &reading->run, spot - half, spot + half)
                : box_between(&profile, &reading->run, edge_of(&profile, reading, line, i, -1),
                              edge_of(&profile, reading, line, i, 1));
        line->chars[i].box = clamped(box_moved(box, scene->area.x1, scene->area.y1), line->box);
    }
    image_free(&profile.mask.shade);
    free(profile.slices);
    return status;
}

int line_make(const struct reader *reader, const struct reading *reading, struct pool *pool,
              struct ocr_line *line, struct error *e)
{
    const struct labels *labels = reader->model->labels;
    const struct decoded *text = &reading->text;
    const struct box area = reader->scene->area;
    const struct run frame =
        run_moved(crop_frame(&reading->run, reader->model->spec.margins), area.x1, area.y1);
    *line = (struct ocr_line){decoded_string(labels, text, pool),
                              text->score,
                              clamped(run_bounds(&frame), area),
                              pool_alloc(pool, text->count, sizeof *line->chars),
                              text->count,
                              .vertical = reading->look.stacked,
                              .slanted = !reading->look.stacked && frame.along.x != 1,
                              .run = run_moved(reading->run, area.x1, area.y1)};
    if (!line->text || !line->chars)
        return fail_no_memory(e);
    for (int i = 0; i < 4 && line->slanted; i++) {
        const struct corner c = run_corner(&frame, i);
        line->corners[i] =
            (struct ocr_point){MIN(MAX((int)lround(c.x), line->box.x1), line->box.x2),
                               MIN(MAX((int)lround(c.y), line->box.y1), line->box.y2)};
    }
    for (int i = 0; i < text->count; i++) {
        line->chars[i].score = text->chars[i].score;
        if (!(line->chars[i].text = pool_strdup(pool, decoded_text(labels, &text->chars[i]))))
            return fail_no_memory(e);
    }
    return place_chars(reader->scene, reading, line, e);
}
