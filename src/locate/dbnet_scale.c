#include "locate/dbnet_scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The source pixels `first` to `end` - 1 count by how near they are to `centre`. */
struct tent {
    int first, end;
    float centre; /* from `first` */
    float slope;
};

static struct tent tent_at(int index, int from, int to)
{
    const double step = (double)from / to, reach = fmax(step, 1);
    const double centre = (index + 0.5) * step - 0.5;
    const int first = MAX((int)floor(centre - reach) + 1, 0);
    return (struct tent){first, MIN((int)ceil(centre + reach), from), (float)(centre - first),
                         (float)(1 / reach)};
}

static float weight_of(const struct tent *tent, int index)
{
    return 1 - fabsf((float)(index - tent->first) - tent->centre) * tent->slope;
}

/* Returns the sum of the weights. */
static float blend_rows(const struct image *part, struct tent rows, float *restrict out)
{
    const size_t size = (size_t)part->width * part->channels;
    float total = 0;
    memset(out, 0, size * sizeof *out);
    for (int y = rows.first; y < rows.end; y++) {
        const uint8_t *restrict row = image_row(part, y);
        const float weight = weight_of(&rows, y);
        for (size_t i = 0; i < size; i++)
            out[i] += weight * (float)row[i];
        total += weight;
    }
    return total;
}

static uint8_t blend_columns(const float *samples, int channels, const struct tent *columns,
                             float rows_total)
{
    float sum = 0, total = 0;
    for (int x = columns->first; x < columns->end; x++, samples += channels) {
        sum += weight_of(columns, x) * *samples;
        total += weight_of(columns, x);
    }
    return (uint8_t)MIN(sum / (total * rows_total) + 0.5F, 255);
}

int dbnet_scale(const struct image *picture, int width, int height, struct box window,
                struct image *out, struct error *e)
{
    if (width == picture->width && height == picture->height) {
        *out = image_view(picture, window);
        return 0;
    }
    const int channels = picture->channels, count = box_width(window);
    const int left = tent_at(window.x1, picture->width, width).first;
    const int right = tent_at(window.x2 - 1, picture->width, width).end;
    const struct image part = image_view(picture, (struct box){left, 0, right, picture->height});
    struct tent *columns = calloc(count, sizeof *columns);
    float *row = calloc((size_t)part.width * channels, sizeof *row);
    int status =
        columns && row ? image_new(out, count, box_height(window), channels, e) : fail_no_memory(e);
    for (int x = 0; status == 0 && x < count; x++)
        columns[x] = tent_at(window.x1 + x, picture->width, width);
    for (int y = window.y1; status == 0 && y < window.y2; y++) {
        const float total = blend_rows(&part, tent_at(y, picture->height, height), row);
        uint8_t *to = image_row(out, y - window.y1);
        for (const struct tent *t = columns; t < columns + count; t++)
            for (int c = 0; c < channels; c++)
                *to++ = blend_columns(row + (size_t)(t->first - left) * channels + c, channels, t,
                                      total);
    }
    free(columns);
    free(row);
    return status;
}
