#include "crop/column.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ink/histogram.h"

/* The characters stand at an even pitch, which is one of these times their ink's width. */
#define LEAST_PITCH 0.9
#define PITCH_STEP 1.05
enum { PITCHES = 14 };
/* Costs, against 1 for cutting through a stroke. */
#define UNEVENNESS 9.0F /* times the square of a piece's error, in pitches */
#define HALF_PIECE 0.5F /* a comma or a bracket may be set in half a square */
#define LOOSE_PITCH 0.05F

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
static int find_cuts(const struct image *ink, struct column_cuts *cuts, struct error *e)
{
    const int length = ink->height;
    struct cut_place *places = calloc(length + 1, sizeof *places);
    cuts->rows = calloc(length + 1, sizeof *cuts->rows);
    if (!places || !cuts->rows) {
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
    int *rows = cuts->rows, n = 0;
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

int column_to_line(const struct image *column, struct box ink, int height, struct image *line,
                   struct column_cuts *cuts, struct error *e)
{
    const struct box seen =
        box_intersection(box_grown(ink, 1 + box_width(ink) / 25, 0), image_box(column));
    const struct image strip = image_view(column, seen);
    const int width = strip.width, channels = column->channels;
    *cuts = (struct column_cuts){.margin = height / 6};
    if (find_cuts(&strip, cuts, e) < 0 ||
        image_new(line, cuts->pieces * width + 2 * cuts->margin, height, channels, e) < 0)
        return -1;
    line->padded = column->padded;
    fill_as_border(line, column);
    for (int i = 0; i <= cuts->pieces; i++)
        cuts->rows[i] += seen.y1;
    for (int i = 0; i < cuts->pieces; i++) {
        const int top = (cuts->rows[i] + cuts->rows[i + 1] - height) / 2;
        const int first = MAX(MAX(cuts->rows[i], top), MAX(ink.y1 - 2, 0));
        const int end = MIN(MIN(cuts->rows[i + 1], top + height), MIN(ink.y2 + 2, column->height));
        for (int y = first; y < end; y++)
            memcpy(image_row(line, y - top) + (size_t)(cuts->margin + i * width) * channels,
                   image_row(column, y) + (size_t)seen.x1 * channels, (size_t)width * channels);
    }
    return 0;
}
