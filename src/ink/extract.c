#include "ink/extract.h"

#include "ink/histogram.h"

/* Percentiles of the two classes that Otsu's threshold makes. */
#define SOLID_INK 20
#define DARKEST_PAPER 25
/* Of the range from ink to paper, in percent: what lies this near the paper is paper too. */
#define PAPER_TOLERANCE 10

/* Text is what the border has less of than the whole has. */
void make_text_dark(const struct image *grey, bool reversed)
{
    struct histogram all = {0}, border = {0}, ends = {0};
    histogram_add_image(&all, grey);
    histogram_add_border(&border, grey, 0);
    int split = histogram_split(&all);
    /* A close crop cuts letters along its top and bottom, and far less often at its ends. */
    const struct image first = image_view(grey, (struct box){0, 0, 1, grey->height});
    const struct image last =
        image_view(grey, (struct box){grey->width - 1, 0, grey->width, grey->height});
    histogram_add_image(&ends, &first);
    histogram_add_image(&ends, &last);
    double dark_border = (histogram_share(&border, split) + histogram_share(&ends, split)) / 2;
    bool light = (dark_border - histogram_share(&all, split)) + (dark_border - 0.5) > 0;
    if (light != reversed)
        image_invert(grey);
}

void level_ink(const struct image *grey)
{
    struct histogram all = {0};
    histogram_add_image(&all, grey);
    int split = histogram_split(&all), ink = histogram_percentile_in(&all, 0, split, SOLID_INK);
    int paper = histogram_percentile_in(&all, MIN(split + 1, 255), 255, DARKEST_PAPER);
    /* Beside a pale outline the true background lies deeper. The border shows how deep. */
    paper = MIN(paper, MAX(border_median(grey, 0), split));
    int range = MAX((paper - ink) * (100 - PAPER_TOLERANCE) / 100, 1);
    for (int y = 0; y < grey->height; y++) {
        uint8_t *row = image_row(grey, y);
        for (int x = 0; x < grey->width; x++)
            row[x] = MIN(MAX(row[x] - ink, 0), range) * 255 / range;
    }
}
