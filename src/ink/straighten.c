#include "ink/straighten.h"

#include <math.h>

enum { INK = 128, MIN_ASPECT = 5 };

struct ink_rows {
    double top, bottom;
};

/* Rows per column, by least squares through the ink. */
static double slope_of(const struct image *line)
{
    double count = 0, x_sum = 0, y_sum = 0, xx_sum = 0, xy_sum = 0;
    for (int y = 0; y < line->height; y += 2) {
        const uint8_t *row = image_row(line, y);
        double row_count = 0, row_sum = 0;
        for (int x = 0; x < line->width; x += 2) {
            if (row[x] < INK) {
                row_count++;
                row_sum += x;
                xx_sum += (double)x * x;
            }
        }
        count += row_count;
        x_sum += row_sum;
        y_sum += row_count * y;
        xy_sum += row_sum * y;
    }
    return (count * xy_sum - x_sum * y_sum) / (count * xx_sum - x_sum * x_sum + 1);
}

/* The rows that the ink would take with the slope removed. */
static struct ink_rows extent_along(const struct image *line, double slope)
{
    struct ink_rows extent = {INFINITY, -INFINITY};
    for (int y = 0; y < line->height; y++) {
        const uint8_t *row = image_row(line, y);
        int first = 0, last = line->width - 1;
        while (first <= last && row[first] >= INK)
            first++;
        while (first <= last && row[last] >= INK)
            last--;
        if (first <= last) {
            extent.top = fmin(extent.top, y - fmax(slope * first, slope * last));
            extent.bottom = fmax(extent.bottom, y + 1 - fmin(slope * first, slope * last));
        }
    }
    return extent;
}

static int grey_at(const struct image *line, int x, int y)
{
    return y >= 0 && y < line->height ? image_row(line, y)[x] : 255;
}

int straighten(struct image *line, int ink_percent, struct error *e)
{
    if (line->width / MIN_ASPECT < line->height)
        return 0;
    double slope = slope_of(line);
    struct ink_rows before = extent_along(line, 0), after = extent_along(line, slope);
    double ink = after.bottom - after.top;
    if (ink < 5 || ink > 0.85 * (before.bottom - before.top))
        return 0;

    struct image level;
    if (image_new(&level, line->width, (int)(ink * 100 / ink_percent), 1, e) < 0)
        return -1;
    for (int x = 0; x < level.width; x++) {
        double start = after.top - (level.height - ink) / 2 + slope * x;
        int top = (int)floor(start), lower = (int)(256 * (start - top)), upper = 256 - lower;
        for (int y = 0; y < level.height; y++)
            image_row(&level, y)[x] =
                (grey_at(line, x, top + y) * upper + grey_at(line, x, top + y + 1) * lower) / 256;
    }
    image_free(line);
    *line = level;
    return 0;
}
