#include "image/resize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Columns are done a strip at a time: no memory is needed, and loops of a fixed length vectorise.
 */
enum { STRIP = 32, WEIGHT_ONE = 2048 };

/* The two source pixels that an output pixel lies between. */
struct tap {
    int first, second;
    int16_t first_weight, second_weight;
};

struct strip {
    uint8_t rows[RESIZE_MAX_HEIGHT][STRIP];
};

/* Every rounding here is OpenCV's; at the edges it treats columns and rows differently. */
static struct tap tap_at(int index, int from, int to, bool is_column)
{
    volatile double scaled = (index + 0.5) * (1.0 / ((double)to / from)); /* no fused multiply */
    float place = (float)(scaled - 0.5);
    int i = (int)floorf(place);
    float f = is_column && (i < 0 || i >= from - 1) ? 0 : place - (float)i;
    return (struct tap){MIN(MAX(i, 0), from - 1), MIN(MAX(i + 1, 0), from - 1),
                        (int16_t)rintf((1 - f) * WEIGHT_ONE), (int16_t)rintf(f * WEIGHT_ONE)};
}

static void scale_row(const uint8_t *row, const struct tap *columns, int16_t *out)
{
    for (int x = 0; x < STRIP; x++) {
        struct tap t = columns[x];
        out[x] = (int16_t)((row[t.first] * t.first_weight + row[t.second] * t.second_weight) >> 4);
    }
}

static void scale_strip(const struct image *line, int channel, const struct tap *rows, int start,
                        int width, int height, struct strip *restrict out)
{
    if (line->channels == 1 && line->height == height && line->width == width &&
        start + STRIP <= width) {
        for (int y = 0; y < height; y++) /* at a scale of 1 the sums below change nothing */
            memcpy(out->rows[y], image_row(line, y) + start, STRIP);
        return;
    }
    struct tap columns[STRIP];
    for (int x = 0; x < STRIP; x++) {
        columns[x] = tap_at(MIN(start + x, width - 1), line->width, width, true);
        columns[x].first *= line->channels;
        columns[x].second *= line->channels;
    }

    int16_t scaled[2][STRIP]; /* the last even and the last odd row that were needed */
    int held[2] = {-1, -1};
    for (int y = 0; y < height; y++) {
        struct tap t = rows[y];
        for (int row = t.first; row <= t.second; row++) {
            if (held[row % 2] != row)
                scale_row(image_row(line, row) + channel, columns, scaled[row % 2]);
            held[row % 2] = row;
        }
        const int16_t *upper = scaled[t.first % 2], *lower = scaled[t.second % 2];
        for (int x = 0; x < STRIP; x++)
            out->rows[y][x] =
                ((t.first_weight * upper[x] >> 16) + (t.second_weight * lower[x] >> 16) + 2) >> 2;
    }
}

static void find_row_taps(const struct image *line, int height, struct tap *rows)
{
    for (int y = 0; y < height; y++)
        rows[y] = tap_at(y, line->height, height, false);
}

static void to_floats(const uint8_t *restrict greys, float *restrict out)
{
    for (int x = 0; x < STRIP; x++)
        out[x] = (float)greys[x] / 255;
}

size_t resize_width(const struct image *line, int height)
{
    return (size_t)rint((double)height / line->height * line->width);
}

void resize_to_floats(const struct image *line, int channel, int width, int height, float *out)
{
    struct tap rows[RESIZE_MAX_HEIGHT];
    find_row_taps(line, height, rows);
    for (int start = 0; start < width; start += STRIP) {
        struct strip strip;
        scale_strip(line, channel, rows, start, width, height, &strip);
        for (int y = 0; y < height; y++) {
            float *to = out + (size_t)y * width + start, tail[STRIP];
            bool whole = start + STRIP <= width;
            to_floats(strip.rows[y], whole ? to : tail);
            if (!whole)
                memcpy(to, tail, (width - start) * sizeof(float));
        }
    }
}

int resize_to_image(const struct image *line, int channel, int width, int height, struct image *out,
                    struct error *e)
{
    if (image_new(out, width, height, 1, e) < 0)
        return -1;
    struct tap rows[RESIZE_MAX_HEIGHT];
    find_row_taps(line, height, rows);
    for (int start = 0; start < width; start += STRIP) {
        struct strip strip;
        scale_strip(line, channel, rows, start, width, height, &strip);
        for (int y = 0; y < height; y++)
            memcpy(image_row(out, y) + start, strip.rows[y], MIN(width - start, STRIP));
    }
    return 0;
}

static void add_row(uint32_t *restrict sums, const uint8_t *restrict row, size_t count)
{
    size_t i = 0;
    for (; i + STRIP <= count; i += STRIP)
        for (int k = 0; k < STRIP; k++)
            sums[i + k] += row[i + k];
    for (; i < count; i++)
        sums[i] += row[i];
}

/* Of so many blocks, each `columns` wide, whose rows are summed already. */
static inline __attribute__((always_inline)) void
average_blocks(uint8_t *to, const uint32_t *sums, int count, int channels, int columns, int rows)
{
    const float share = 1 / ((float)rows * (float)columns);
    const float to_whole = 0x1p23F; /* adding it rounds as lrintf does, without the call */
    for (int x = 0; x < count; x++, sums += (size_t)columns * channels) {
        for (int c = 0; c < channels; c++) {
            int64_t sum = 0;
#pragma GCC unroll 4
            for (int i = 0; i < columns; i++)
                sum += sums[i * channels + c];
            *to++ = (uint8_t)(int32_t)((float)sum * share + to_whole);
        }
    }
}

int image_shrink(const struct image *image, int factor, struct image *out, struct error *e)
{
    enum { USUAL_FACTOR = 4 };
    const int channels = image->channels;
    const int width = (int)divide_up(image->width, factor);
    const int height = (int)divide_up(image->height, factor);
    const size_t samples = (size_t)image->width * channels;
    uint32_t *sums = malloc(samples * sizeof *sums); /* of each column of a row of blocks */
    if (!sums || image_new(out, width, height, channels, e) < 0) {
        free(sums);
        return fail_no_memory(e);
    }
    out->padded = image->padded;
    for (int y = 0; y < height; y++) {
        const int rows = MIN(factor, image->height - y * factor);
        memset(sums, 0, samples * sizeof *sums);
        for (int row = 0; row < rows; row++)
            add_row(sums, image_row(image, y * factor + row), samples);
        const int whole = image->width / factor, rest = image->width % factor;
        uint8_t *to = image_row(out, y);
        if (factor == USUAL_FACTOR) /* as a constant, which unrolls the sum */
            average_blocks(to, sums, whole, channels, USUAL_FACTOR, rows);
        else
            average_blocks(to, sums, whole, channels, factor, rows);
        if (rest)
            average_blocks(to + whole * channels, sums + samples - (size_t)rest * channels, 1,
                           channels, rest, rows);
    }
    free(sums);
    return 0;
}

int shrink_tall_line(struct image *line, int rows, struct error *e)
{
    const int factor = 2 * line->height / (3 * rows); /* leaves 1.5 to 2.25 times the rows */
    struct image small;
    if (factor < 2 || line->width < factor)
        return 0;
    if (image_shrink(line, factor, &small, e) < 0)
        return -1;
    image_free(line);
    *line = small;
    return 0;
}
