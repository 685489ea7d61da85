#include "ink/blank.h"

#include <stdlib.h>

#include "ink/histogram.h"

enum {
    MIN_HEIGHT = 4,
    MIN_WIDTH = 3,
    MIN_BEND = 12,        /* less is banding or dither; a stroke bends by twice its contrast */
    OUTLIERS = 3,         /* pixels */
    REACH = 3,            /* pixels, over which a bend is measured */
    SIDE_PER_REACH = 256, /* the edges of large letters may be soft, so the reach grows */
    USUAL_STEP = 90,      /* a percentile */
    STANDS_OUT = 5,       /* times that step */
    ROWS_TO_SKIP_SOME = 16,
};

/* Noise has few level pixels, and edges that do not run on. Dense text has more of both, and the
 * stronger its sharpest bend, the less it needs. */
static const struct {
    int bend;
    double level_share, coherence;
} noise_bounds[] = {{28, 0.7, 0.7}, {100, 0.6, 0.35}, {256, 0.35, 0.15}};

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
    const int row_step = dx && grey->height >= ROWS_TO_SKIP_SOME ? 2 : 1;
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
    int length = dx ? grey->width : grey->height;
    int reach = MIN(REACH + MIN(grey->width, grey->height) / SIDE_PER_REACH, (length - 1) / 2);
    struct texture t = {0};
    measure(grey, dx, dy, reach, &t);
    int sharpest = histogram_peak(&t.bends, OUTLIERS);
    if (sharpest < MIN_BEND)
        return true;

    /* Noise is everywhere, with steps of all sizes, and nothing stands out of it. */
    int steepest = histogram_peak(&t.steps, OUTLIERS);
    size_t level = t.steps.counts[0], small = histogram_count(&t.steps, 1, (steepest + 1) / 2);
    if (steepest > STANDS_OUT * histogram_percentile(&t.steps, USUAL_STEP) ||
        2 * small < t.count - level)
        return false;
    size_t i = 0;
    while (sharpest >= noise_bounds[i].bend)
        i++;
    return (double)level < noise_bounds[i].level_share * (double)t.count &&
           t.coherence < noise_bounds[i].coherence;
}

bool is_blank(const struct image *grey)
{
    return grey->height < MIN_HEIGHT || grey->width < MIN_WIDTH ||
           (is_featureless(grey, 1, 0) && is_featureless(grey, 0, 1));
}
