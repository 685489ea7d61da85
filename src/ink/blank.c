#include "ink/blank.h"

#include <stdlib.h>

#include "ink/histogram.h"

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
    size_t count;
    double coherence; /* of each step with the one beside it: near 1 along a stroke, 0 in noise */
};

static void measure(const struct image *grey, int dx, int dy, int reach, struct texture *t)
{
    const ptrdiff_t stride = (ptrdiff_t)grey->stride;
    const ptrdiff_t next = dx + dy * stride, beside = dy + dx * stride, far = next * reach;
    const int x_end = grey->width - MAX(dx * reach, 1), y_end = grey->height - MAX(dy * reach, 1);
    const int row_step = dx && grey->height >= 16 ? 2 : 1;
    int64_t sum = 0, squares = 0, products = 0;
    for (int y = dy * reach; y < y_end; y += row_step) {
        const uint8_t *p = image_row(grey, y) + dx * reach;
        for (int x = dx * reach; x < x_end; x++, p++) {
            int step = p[next] - p[0], bend = abs(p[far] + p[-far] - 2 * p[0]);
            sum += step;
            squares += step * step;
            products += step * (p[beside + next] - p[beside]);
            t->steps.counts[abs(step)]++;
            t->bends.counts[MIN(bend, 255)]++;
        }
    }
    t->count = histogram_count(&t->steps, 0, 255);
    double slope = (double)sum * (double)sum / (double)MAX(t->count, 1); /* a gradient's part */
    t->coherence = ((double)products - slope) / ((double)squares - slope + 1);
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
    /* So it is with dense text; but that has plain paper between its strokes, and edges that run
     * on. The stronger the contrast, the more it takes to overrule it. */
    double plain = (double)level / (double)t.count;
    if (sharpest < FAINT_BEND)
        return plain < 0.7 && t.coherence < 0.7;
    if (sharpest < MODEST_BEND)
        return plain < 0.6 && t.coherence < 0.35;
    return plain < 0.35 && t.coherence < 0.15;
}

bool is_blank(const struct image *grey)
{
    return grey->height < MIN_HEIGHT || grey->width < MIN_WIDTH ||
           (is_featureless(grey, 1, 0) && is_featureless(grey, 0, 1));
}

/* Averages each square of four pixels into its top left one, or its bottom right. */
static void smooth(const struct image *grey, int direction)
{
    const int width = grey->width, height = grey->height;
    const ptrdiff_t below = direction * (ptrdiff_t)grey->stride;
    for (int row = 0; row < height - 1; row++) {
        uint8_t *p =
            direction > 0 ? image_row(grey, row) : image_row(grey, height - 1 - row) + width - 1;
        for (int i = 0; i < width - 1; i++, p += direction)
            *p = (p[0] + p[direction] + p[below] + p[below + direction] + 2) / 4;
    }
}

/* Half the range of the middle two thirds: for noise, its standard deviation. */
static int deviation(const struct histogram *h)
{
    return (histogram_percentile(h, 84) - histogram_percentile(h, 16) + 1) / 2;
}

bool smoothing_reveals_ink(const struct image *grey)
{
    enum { MIN_SIDE = 16, STRONG_NOISE = 6, DEVIATIONS = 7, MIN_INK_PIXELS = 12 };
    struct histogram before = {0}, after = {0};
    histogram_add_image(&before, grey);
    if (MIN(grey->width, grey->height) < MIN_SIDE || deviation(&before) < STRONG_NOISE)
        return false;
    smooth(grey, 1);
    smooth(grey, -1);
    struct image inside = image_view(grey, box_grown(image_box(grey), -1, -1));
    histogram_add_image(&after, &inside);
    int ink = histogram_percentile(&after, 50) - DEVIATIONS * MAX(deviation(&after), STRONG_NOISE);
    return histogram_count(&after, 0, ink) >= MIN_INK_PIXELS;
}
