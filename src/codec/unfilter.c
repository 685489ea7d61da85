#include "codec/unfilter.h"

#include <string.h>

enum filter { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH, FILTER_COUNT };

/* A pixel is predicted from the one before, so only its channels can be worked on at once. The
 * spare lanes compute rubbish, which is never stored. */
typedef uint8_t pixel_bytes __attribute__((vector_size(UNFILTER_OVERREAD)));
typedef int16_t pixel __attribute__((vector_size(2 * UNFILTER_OVERREAD)));
typedef uint8_t block __attribute__((vector_size(16)));

#define INLINED static inline __attribute__((always_inline))

INLINED pixel load(const uint8_t *from)
{
    pixel_bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, pixel);
}

INLINED void store(uint8_t *to, pixel value, int channels)
{
    pixel_bytes bytes = __builtin_convertvector(value, pixel_bytes);
    uint32_t word;
    memcpy(&word, &bytes, sizeof word);
    const uint16_t pair = (uint16_t)word; /* three bytes at once would go by way of the stack */
    if (channels == 3)
        memcpy(to, &pair, sizeof pair), to[2] = (uint8_t)(word >> 16);
    else
        memcpy(to, &word, channels);
}

/* Paeth's predictor, arranged so that little waits for `left`. Measured from the corner, in the
 * direction of `up` at distance d: `left` wins outside (-2d, d), and the corner below -d/2. */
INLINED pixel paeth(pixel left, pixel up, pixel corner)
{
    pixel flip = up < corner;
    pixel origin = corner ^ flip, d = (up ^ flip) - origin, place = left ^ flip;
    pixel inside = (place < origin + d) & (place > origin - d - d);
    pixel above = up ^ ((up ^ corner) & (place < origin - (d >> 1)));
    return (above & inside) | (left & ~inside);
}

/* Inlined with constant arguments, to give a tight loop for each filter and pixel size. */
INLINED void predict_row(uint8_t *row, const uint8_t *above, size_t size, enum filter filter,
                         int channels)
{
    pixel left = {0}, corner = {0};
    for (size_t i = 0; i < size; i += channels) {
        pixel up = above ? load(above + i) : (pixel){0};
        if (filter == FILTER_PAETH)
            left = paeth(left, up, corner);
        else if (filter == FILTER_AVERAGE)
            left = (left + up) >> 1;
        left = (pixel)((block)left + (block)load(row + i)); /* bytewise, so it wraps at 256 */
        store(row + i, left, channels);
        corner = up;
    }
}

static void add_row(uint8_t *row, const uint8_t *above, size_t size)
{
    size_t i = 0;
    for (; i + sizeof(block) <= size; i += sizeof(block)) {
        block a, b;
        memcpy(&a, row + i, sizeof a);
        memcpy(&b, above + i, sizeof b);
        a += b;
        memcpy(row + i, &a, sizeof a);
    }
    for (; i < size; i++)
        row[i] += above[i];
}

/* `above` is NULL for the first row, and counts as zeros. */
INLINED void unfilter_row(uint8_t *row, const uint8_t *above, size_t size, int channels)
{
    enum filter filter = row[-1];
    if (filter == FILTER_PAETH && above)
        predict_row(row, above, size, FILTER_PAETH, channels);
    else if (filter == FILTER_PAETH || filter == FILTER_SUB)
        predict_row(row, NULL, size, FILTER_SUB, channels);
    else if (filter == FILTER_AVERAGE)
        predict_row(row, above, size, FILTER_AVERAGE, channels);
    else if (filter == FILTER_UP && above)
        add_row(row, above, size);
}

bool unfilter(const struct image *image, struct box wanted)
{
    int first = 0; /* the last row, up to the wanted ones, that needs none above it */
    for (int y = 0; y < image->height; y++) {
        uint8_t filter = image_row(image, y)[-1];
        if (filter >= FILTER_COUNT)
            return false;
        if (filter <= FILTER_SUB && y <= wanted.y1)
            first = y;
    }
    if (box_is_empty(wanted))
        return true;
    size_t size = (size_t)wanted.x2 * image->channels;
    for (int y = first; y < wanted.y2; y++) {
        uint8_t *row = image_row(image, y);
        const uint8_t *above = y ? row - image->stride : NULL;
        if (image->channels == 1)
            unfilter_row(row, above, size, 1);
        else if (image->channels == 2)
            unfilter_row(row, above, size, 2);
        else if (image->channels == 3)
            unfilter_row(row, above, size, 3);
        else
            unfilter_row(row, above, size, 4);
    }
    return true;
}
