#include "ink/histogram.h"

#include <string.h>

size_t histogram_count(const struct histogram *h, int from, int to)
{
    size_t count = 0;
    for (int v = from; v <= to; v++)
        count += h->counts[v];
    return count;
}

double histogram_share(const struct histogram *h, int to)
{
    return (double)histogram_count(h, 0, to) / (double)histogram_count(h, 0, 255);
}

int histogram_percentile_in(const struct histogram *h, int from, int to, int percent)
{
    size_t count = histogram_count(h, from, to), wanted = MAX(count * percent, 1), seen = 0;
    int v = from;
    while (count && v < to && (seen += h->counts[v]) * 100 < wanted)
        v++;
    return v;
}

int histogram_percentile(const struct histogram *h, int percent)
{
    return histogram_percentile_in(h, 0, 255, percent);
}

int histogram_peak(const struct histogram *h, size_t spared)
{
    int v = 255;
    for (size_t seen = 0; v > 0 && (seen += h->counts[v]) <= spared;)
        v--;
    return v;
}

int histogram_split(const struct histogram *h)
{
    double count = 0, sum = 0;
    for (int v = 0; v < 256; v++) {
        count += h->counts[v];
        sum += (double)h->counts[v] * v;
    }
    double low_count = 0, low_sum = 0, best = 0;
    int split = 0;
    for (int v = 0; v < 255; v++) {
        low_count += h->counts[v];
        low_sum += (double)h->counts[v] * v;
        if (!h->counts[v] || low_count == count)
            continue;
        double apart = sum * low_count - low_sum * count;
        double between = apart * apart / (low_count * (count - low_count));
        if (between > best) {
            best = between;
            split = v;
        }
    }
    return split;
}

void histogram_add_image(struct histogram *h, const struct image *grey)
{
    /* Runs of one value would each wait for the count before: neighbours take turns. */
    struct histogram odd = {0};
    for (int y = 0; y < grey->height; y++) {
        const uint8_t *row = image_row(grey, y);
        int x = 0;
        for (const int last = grey->width - 1; x < last; x += 2) {
            h->counts[row[x]]++;
            odd.counts[row[x + 1]]++;
        }
        if (x < grey->width)
            h->counts[row[x]]++;
    }
    for (int v = 0; v < 256; v++)
        h->counts[v] += odd.counts[v];
}

void histogram_add_border(struct histogram *h, const struct image *image, int channel)
{
    const int step = image->channels, last = (image->width - 1) * step;
    for (int y = 0; y < image->height; y++) {
        const uint8_t *row = image_row(image, y) + channel;
        bool whole_row = y == 0 || y == image->height - 1;
        for (int i = 0; i <= last; i += whole_row ? step : MAX(last, 1))
            h->counts[row[i]]++;
    }
}

int border_median(const struct image *image, int channel)
{
    struct histogram h = {0};
    histogram_add_border(&h, image, channel);
    return histogram_percentile(&h, 50);
}

void fill_as_border(const struct image *image, const struct image *other)
{
    const int channels = image->channels;
    for (int c = 0; c < channels; c++) {
        const uint8_t ground = (uint8_t)border_median(other, c);
        for (int x = 0; x < image->width; x++)
            image->pixels[x * channels + c] = ground;
    }
    for (int y = 1; y < image->height; y++)
        memcpy(image_row(image, y), image->pixels, (size_t)image->width * channels);
}
