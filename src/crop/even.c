#include "crop/even.h"

#include <stdlib.h>

#include "crop/warp.h"
#include "image/blobs.h"
#include "ink/mask.h"

/* In heights of the largest figure. Even a face's small letters are higher than TALLEST_WORD. */
#define TALLEST_WORD 0.6
#define LOWEST_WORD 0.22
#define NARROWEST_WORD 0.4 /* a point or a comma is no word */
#define LEAST_FIGURE 0.8
#define OFF_BASELINE 0.1
#define EVENED_WORD 0.9

static struct box highest_blob(const struct blobs *blobs)
{
    struct box highest = {0};
    for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++)
        highest = box_height(b->box) > box_height(highest) ? b->box : highest;
    return highest;
}

/* Gives each column the box of the blobs that begin there. False if some ink is neither a figure
 * nor small. */
static bool sort_by_column(const struct blobs *blobs, struct box figure, struct box *columns)
{
    const int height = box_height(figure);
    for (const struct blob *b = blobs->items; b < blobs->items + blobs->count; b++) {
        if (figure.y2 - b->box.y1 > TALLEST_WORD * height &&
            box_height(b->box) < LEAST_FIGURE * height)
            return false;
        columns[b->box.x1] = box_union(columns[b->box.x1], b->box);
    }
    return true;
}

/* Marks the columns of the words between the figures, with their spaces. Returns their height over
 * the baseline. */
static int mark_words(const struct box *columns, int width, struct box figure, bool *is_word)
{
    const int height = box_height(figure);
    struct box words = {0};
    int tallest = 0, after = 0; /* the last figure */
    for (int x = 0; x <= width; x++) {
        if (x < width && box_height(columns[x]) < LEAST_FIGURE * height) {
            words = box_union(words, columns[x]);
            continue;
        }
        if (figure.y2 - words.y1 >= LOWEST_WORD * height &&
            box_width(words) >= NARROWEST_WORD * height &&
            words.y2 >= figure.y2 - OFF_BASELINE * height) {
            tallest = MAX(tallest, figure.y2 - words.y1);
            for (int at = after ? after : words.x1; at < (x < width ? x : words.x2); at++)
                is_word[at] = true;
        }
        after = x < width ? MAX(after, columns[x].x2) : after;
        words = (struct box){0};
    }
    return tallest;
}

static int enlarge(const struct image *line, const bool *is_word, double zoom, int baseline,
                   struct image *out, struct cuts *cuts, struct error *e)
{
    double width = 0, from = 0;
    for (int x = 0; x < line->width; x++)
        width += is_word[x] ? zoom : 1;
    *cuts = (struct cuts){malloc(((size_t)width + 1) * sizeof(int)), .pieces = (int)width};
    if (!cuts->places)
        return fail_no_memory(e);
    if (image_new(out, cuts->pieces, line->height, line->channels, e) < 0)
        return -1;
    out->padded = line->padded;
    for (int x = 0; x < out->width; x++) {
        const double step = is_word[MIN((int)from, line->width - 1)] ? 1 / zoom : 1;
        cuts->places[x] = (int)from;
        for (int y = 0; y < out->height; y++)
            warp_sample(line, from + step / 2, baseline + (y + 0.5 - baseline) * step,
                        image_row(out, y) + (size_t)x * out->channels);
        from += step;
    }
    cuts->places[cuts->pieces] = line->width;
    return 0;
}

int line_evened(const struct image *line, struct image *out, struct cuts *cuts, struct error *e)
{
    const struct run whole = run_in_box((struct run){.along = RIGHTWARD}, image_box(line));
    struct ink_mask mask = {0};
    struct blobs blobs = {0};
    struct box *columns = calloc(line->width, sizeof *columns);
    bool *is_word = calloc(line->width, sizeof *is_word);
    *out = (struct image){0};
    int status =
        columns && is_word ? ink_mask_make(line, &whole, 0, 0, &mask, e) : fail_no_memory(e);
    if (status == 0 && mask.is_plain)
        status = blobs_find(&mask.shade, mask.threshold, &blobs, e);
    const struct box figure = highest_blob(&blobs);
    if (status == 0 && blobs.count > 1 && sort_by_column(&blobs, figure, columns)) {
        const int small = mark_words(columns, line->width, figure, is_word);
        if (small > 0)
            status = enlarge(line, is_word, EVENED_WORD * box_height(figure) / small, figure.y2,
                             out, cuts, e);
    }
    blobs_free(&blobs);
    image_free(&mask.shade);
    free(columns);
    free(is_word);
    return status;
}
