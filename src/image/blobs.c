#include "image/blobs.h"

#include <stdlib.h>
#include <string.h>

/* Far more than a detector marks in any page of text. They take 160 MB. */
enum { MAX_RUNS = 1 << 23, MAX_BLOBS = 1 << 20, FIRST_CAPACITY = 1024 };

static int fail_too_busy(struct error *e)
{
    return fail(e, ERR_TOO_LARGE,
                "the image is over the limit of %d strokes or %d shapes; crop it to the text",
                MAX_RUNS, MAX_BLOBS);
}

static int grow(struct blobs *b, int *capacity, struct error *e)
{
    if (*capacity >= MAX_RUNS)
        return fail_too_busy(e);
    *capacity = MAX(2 * *capacity, FIRST_CAPACITY);
    struct dark_span *runs = realloc(b->runs, *capacity * sizeof *runs);
    if (!runs)
        return fail_no_memory(e);
    b->runs = runs;
    return 0;
}

static int next_dark(const uint8_t *row, int x, int width, int threshold)
{
    static const uint8_t white[8] = {255, 255, 255, 255, 255, 255, 255, 255};
    while (x + (int)sizeof white <= width && memcmp(row + x, white, sizeof white) == 0)
        x += sizeof white;
    while (x < width && row[x] >= threshold)
        x++;
    return x;
}

/* Until the blobs are numbered, a run's `blob` is an earlier run of the same blob, or itself. */
static int find_runs(const struct image *grey, int threshold, struct blobs *b, struct error *e)
{
    const int width = grey->width;
    int capacity = 0;
    if (grow(b, &capacity, e) < 0)
        return -1;
    for (int y = 0; y < grey->height; y++) {
        const uint8_t *row = image_row(grey, y);
        for (int x = 0; (x = next_dark(row, x, width, threshold)) < width;) {
            int start = x;
            while (x < width && row[x] < threshold)
                x++;
            if (b->run_count == capacity && grow(b, &capacity, e) < 0)
                return -1;
            b->runs[b->run_count] = (struct dark_span){start, x, y, b->run_count};
            b->run_count++;
        }
    }
    return 0;
}

static int root_of(struct dark_span *runs, int i)
{
    while (runs[i].blob != i)
        i = runs[i].blob = runs[runs[i].blob].blob;
    return i;
}

/* The first run, from `from` on, that is not wholly before those that touch `r` from above. */
static int first_above(const struct dark_span *runs, int from, const struct dark_span *r)
{
    while (runs[from].y < r->y - 1 || (runs[from].y < r->y && runs[from].x2 < r->x1))
        from++;
    return from;
}

static bool touches_from_above(const struct dark_span *above, const struct dark_span *r)
{
    return above->y < r->y && above->x1 <= r->x2;
}

/* Returns the number of blobs. */
static int join_runs(struct dark_span *runs, int count)
{
    int blobs = count;
    for (int i = 0, above = 0; i < count; i++) {
        above = first_above(runs, above, &runs[i]);
        for (int j = above; touches_from_above(&runs[j], &runs[i]); j++) {
            int a = root_of(runs, i), b = root_of(runs, j);
            runs[MAX(a, b)].blob = MIN(a, b);
            blobs -= a != b;
        }
    }
    return blobs;
}

static void measure_blobs(struct blobs *b)
{
    for (int i = 0; i < b->run_count; i++) {
        struct dark_span *r = &b->runs[i];
        r->blob = r->blob == i ? b->count++ : b->runs[r->blob].blob;
        struct blob *blob = &b->items[r->blob];
        blob->box = box_union(blob->box, (struct box){r->x1, r->y, r->x2, r->y + 1});
        blob->area += r->x2 - r->x1;
    }
}

int blobs_find(const struct image *grey, int threshold, struct blobs *out, struct error *e)
{
    blobs_free(out);
    if (find_runs(grey, threshold, out, e) < 0)
        return -1;
    int count = join_runs(out->runs, out->run_count);
    if (count > MAX_BLOBS)
        return fail_too_busy(e);
    out->items = calloc(MAX(count, 1), sizeof *out->items);
    if (!out->items)
        return fail_no_memory(e);
    measure_blobs(out);
    return 0;
}

void blobs_free(struct blobs *blobs)
{
    free(blobs->runs);
    free(blobs->items);
    *blobs = (struct blobs){0};
}
