/* Counts of 8-bit values. Start from {0}. */
#pragma once

#include "image/image.h"

struct histogram {
    uint32_t counts[256];
};

size_t histogram_count(const struct histogram *h, int from, int to);
/* Of the values up to `to`, among all. */
double histogram_share(const struct histogram *h, int to);
/* The value that `percent` of those in [from, to] do not exceed; `from` if there are none. */
int histogram_percentile_in(const struct histogram *h, int from, int to, int percent);
int histogram_percentile(const struct histogram *h, int percent);
/* The largest value but for `spared` outliers. */
int histogram_peak(const struct histogram *h, size_t spared);
/* Otsu's threshold: the last value of the lower class. */
int histogram_split(const struct histogram *h);

void histogram_add_image(struct histogram *h, const struct image *grey);
/* One channel, along the image's four edges. */
void histogram_add_border(struct histogram *h, const struct image *image, int channel);
int border_median(const struct image *image, int channel);
/* Paints `image` in the usual colour of the border of `other`, which has the same channels. */
void fill_as_border(const struct image *image, const struct image *other);
