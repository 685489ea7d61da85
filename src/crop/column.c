#include "crop/column.h"

#include <math.h>
#include <stdlib.h>

#include "ink/histogram.h"
#include "ink/mask.h"

/* The characters stand at an even pitch, which is one of these times their ink's width. */
#define LEAST_PITCH 0.9
#define PITCH_STEP 1.05
enum { PITCHES = 14 };
/* Costs, against 1 for cutting through a stroke. */
#define UNEVENNESS 9.0F /* times the square of a piece's error, in pitches */
#define HALF_PIECE 0.5F /* a comma or a bracket may be set in half a square */
#define LOOSE_PITCH 0.05F
/* In widths of the column. */
#define OFF_CENTRE 0.06
#define SMALL_INK 0.72
#define LINE_FOOT 0.43 /* from the middle of a line */

/* For each of the column's rows. */
struct cut_place {
    float through; /* the cost of cutting before it */
    float total;   /* the least cost of cutting up to there */
    int before;    /* the cut that precedes it on that way */
};

/* A row with ink changes along its length, even on artwork more than one without. */
static void weigh_rows(const struct image *ink, struct cut_place *places)
{
    const int step = ink->channels, length = ink->height;
    float least = INFINITY, sum = 0;
    for (int y = 0; y < length; y++) {
        const uint8_t *row = image_row(ink, y);
        int change = 0;
        for (int i = step; i < ink->width * step; i++)
            change += abs(row[i] - row[i - step]);
        places[y].total = (float)change;
        least = fminf(least, (float)change);
        sum += (float)change;
    }
    const float usual = fmaxf(sum / (float)length - least, 1);
    const int reach = MAX(ink->width / 10, 1);
    for (int y = 1; y < length; y++) {
        const float cut = (fminf(places[y - 1].total, places[y].total) - least) / usual;
        const float near = (places[MAX(y - reach - 1, 0)].total +
                            places[MIN(y + reach, length - 1)].total - 2 * least) /
                           usual;
        places[y].through = fminf(4 * cut, 1) + 0.3F * cut + 0.04F * near;
    }
}

static float cost_of_piece(int rows, float pitch, bool at_an_end)
{
    const float error = (float)rows / pitch - 1;
    if (at_an_end && error < 0) /* it is cut to its ink, which may be one stroke */
        return 0;
    return fminf(UNEVENNESS * error * error,
                 HALF_PIECE + UNEVENNESS * (error + 0.5F) * (error + 0.5F));
}

/* Returns the cost for each pitch of length. */
static float cut_at_pitch(struct cut_place *places, int length, float pitch)
{
    places[0].total = 0;
    for (int y = 1; y <= length; y++) {
        places[y].total = INFINITY;
        for (int from = MAX(y - (int)(1.35F * pitch) - 1, 0); from < y; from++) {
            const float total = places[from].total + places[y].through +
                                cost_of_piece(y - from, pitch, from == 0 || y == length);
            if (total < places[y].total)
                places[y].total = total, places[y].before = from;
        }
    }
    return places[length].total * pitch / (float)length;
}

/* The first and last cuts lie a whole pitch from their neighbours. */
static int find_cuts(const struct image *ink, struct cuts *cuts, struct error *e)
{
    const int length = ink->height;
    struct cut_place *places = calloc(length + 1, sizeof *places);
    cuts->places = calloc(length + 1, sizeof *cuts->places);
    if (!places || !cuts->places) {
        free(places);
        return fail_no_memory(e);
    }
    weigh_rows(ink, places);
    float best = 0, least = INFINITY;
    for (int i = 0; i < PITCHES; i++) {
        const float pitch = (float)(ink->width * LEAST_PITCH * pow(PITCH_STEP, i));
        const float cost = cut_at_pitch(places, length, pitch) + LOOSE_PITCH * (float)i / PITCHES;
        if (cost < least)
            least = cost, best = pitch;
    }
    cut_at_pitch(places, length, best);
    int *rows = cuts->places, n = 0;
    for (int y = length; y > 0; y = places[y].before)
        n++;
    cuts->pieces = n;
    for (int y = length; y > 0; y = places[y].before)
        rows[n--] = y;
    n = cuts->pieces;
    if (n > 1) {
        rows[0] = MIN(rows[1] - (int)best, 0);
        rows[n] = MAX(rows[n - 1] + (int)best, length);
    }
    free(places);
    return 0;
}

/* In a column, commas, points and small kana keep to the top right of their square, and in a line
 * to the bottom left. Gives how far the piece must move for that. */
static struct corner way_to_corner(const struct ink_mask *mask, struct box piece)
{
    const double side = mask->shade.width;
    struct box ink = {0};
    for (int y = piece.y1; mask->is_plain && y < piece.y2; y++)
        for (int x = 0; x < mask->shade.width; x++)
            if (image_row(&mask->shade, y)[x] < mask->threshold)
                ink = box_union(ink, (struct box){x, y, x + 1, y + 1});
    const double right = (ink.x1 + ink.x2 - side) / 2, middle = (piece.y1 + piece.y2) / 2.0;
    if (right < OFF_CENTRE * side || MAX(box_width(ink), box_height(ink)) > SMALL_INK * side ||
        ink.y1 > middle)
        return (struct corner){0};
    return (struct corner){-2 * right, middle + LINE_FOOT * side - ink.y2};
}

static void lay_pieces(const struct image *strip, const struct ink_mask *mask,
                       const struct cuts *cuts, const struct image *line)
{
    for (int i = 0; i < cuts->pieces; i++) {
        const struct box piece = {0, cuts->places[i], strip->width, cuts->places[i + 1]};
        struct box from = box_intersection(piece, image_box(strip));
        const struct corner way = way_to_corner(mask, (struct box){0, from.y1, 0, from.y2});
        const int left = cuts->margin + i * strip->width;
        const int middle = way.x < 0 ? from.y1 + from.y2 : piece.y1 + piece.y2;
        const int dx = left + (int)way.x, dy = (line->height - middle) / 2 + (int)way.y;
        const struct box to = box_intersection(
            box_moved(from, dx, dy), (struct box){left, 0, left + strip->width, line->height});
        if (box_is_empty(to))
            continue;
        const struct image source = image_view(strip, box_moved(to, -dx, -dy));
        const struct image place = image_view(line, to);
        image_copy(&place, &source);
    }
}

int column_to_line(const struct image *column, struct box ink, int height, struct image *line,
                   struct cuts *cuts, struct error *e)
{
    const struct box seen =
        box_intersection(box_grown(ink, 1 + box_width(ink) / 25, 1), image_box(column));
    const struct image strip = image_view(column, seen);
    const struct run across = run_in_box((struct run){.along = RIGHTWARD}, seen);
    struct ink_mask mask = {0};
    *cuts = (struct cuts){.margin = height / 6};
    int status = find_cuts(&strip, cuts, e);
    if (status == 0)
        status = ink_mask_make(column, &across, 0, 0, &mask, e);
    if (status == 0)
        status = image_new(line, cuts->pieces * strip.width + 2 * cuts->margin, height,
                           column->channels, e);
    if (status == 0) {
        line->padded = column->padded;
        fill_as_border(line, column);
        lay_pieces(&strip, &mask, cuts, line);
        for (int i = 0; i <= cuts->pieces; i++)
            cuts->places[i] += seen.y1;
    }
    image_free(&mask.shade);
    return status;
}
