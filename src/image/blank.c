#include "image/blank.h"

#include <stdlib.h>

#include "image/histogram.h"

enum {
    MIN_HEIGHT = 4,
    MIN_WIDTH = 3,
    MIN_BEND = 12,   /* less is banding or dither; a stroke bends by twice its contrast */
    FAINT_BEND = 28, /* noise that JPEG or scaling has smeared stays below this */
    MODEST_BEND = 100,
    OUTLIERS = 3,
};

/* How pixels differ from their neighbours along one axis. */
struct texture {
    struct histogram steps, bends; /* first and second differences */
    int64_t count, step_sum, step_squares, leap_sum, leap_squares; /* a leap spans `reach` steps */
};

static void measure(const struct image *grey, int dx, int dy, int reach, struct texture *t)
{
    const ptrdiff_t next = dx + dy * (ptrdiff_t)grey->stride, far = next * reach;
    const int x_end = grey->width - dx * reach;
    int64_t step_sum = 0, step_squares = 0, leap_sum = 0, leap_squares = 0;
    const int row_step = dx && grey->height >= 16 ? 2 : 1;
    for (int y = dy * reach; y < grey->height - dy * reach; y += row_step) {
        const uint8_t *row = image_row(grey, y);
        for (int x = dx * reach; x < x_end; x++) {
            int step = row[x + next] - row[x], leap = row[x + far] - row[x];
            int bend = abs(leap + row[x - far] - row[x]);
            t->steps.counts[abs(step)]++;
            t->bends.counts[MIN(bend, 255)]++;
            step_sum += step;
            step_squares += step * step;
            leap_sum += leap;
            leap_squares += leap * leap;
        }
    }
    t->count = (int64_t)histogram_count(&t->steps, 0, 255);
    t->step_sum = step_sum;
    t->step_squares = step_squares;
    t->leap_sum = leap_sum;
    t->leap_squares = leap_squares;
}

static double spread(int64_t squares, int64_t sum, int64_t count)
{
    return (double)squares - (double)sum * (double)sum / (double)count;
}

static bool is_featureless(const struct image *grey, int dx, int dy)
{
    /* The edges of large letters may be soft, so the reach grows with the picture. */
    int length = dx ? grey->width : grey->height;
    int reach = MIN(3 + MIN(grey->width, grey->height) / 256, (length - 1) / 2);
    struct texture t = {0};
    measure(grey, dx, dy, reach, &t);
    int sharpest = histogram_peak(&t.bends, OUTLIERS);
    if (sharpest < MIN_BEND)
        return true;

    /* Noise is everywhere, with steps of all sizes, and nothing stands out of it. */
    int steepest = histogram_peak(&t.steps, OUTLIERS);
    size_t level = t.steps.counts[0], small = histogram_count(&t.steps, 1, (steepest + 1) / 2);
    if (steepest > 5 * histogram_percentile(&t.steps, 90) || 2 * small < t.count - level)
        return false;
    /* So it is with dense text; but that has plain paper between its strokes, and its near pixels
     * are more alike than far ones. The stronger the contrast, the more it takes to overrule it. */
    double plain = (double)level / (double)t.count;
    double likeness = spread(t.leap_squares, t.leap_sum, t.count) /
                      (spread(t.step_squares, t.step_sum, t.count) + 1);
    if (sharpest < FAINT_BEND)
        return plain < 0.7;
    if (sharpest < MODEST_BEND)
        return likeness < 1.5 && plain < (likeness < 1.2 ? 0.6 : 0.35);
    return likeness < 1.2 && plain < 0.35;
}

bool is_blank(const struct image *grey)
{
    return grey->height < MIN_HEIGHT || grey->width < MIN_WIDTH ||
           (is_featureless(grey, 1, 0) && is_featureless(grey, 0, 1));
}
