#include "codec/exif.h"

#include <string.h>

#include "codec/formats.h"

enum { TAG_ORIENTATION = 0x112, TYPE_LONG = 4, ENTRY_BYTES = 12 };

int exif_orientation(const uint8_t *exif, size_t size)
{
    if (size >= 6 && memcmp(exif, "Exif\0", 5) == 0) {
        exif += 6;
        size -= 6;
    }
    if (size < 8 || (memcmp(exif, "II", 2) != 0 && memcmp(exif, "MM", 2) != 0))
        return EXIF_UPRIGHT;
    uint32_t (*number)(const uint8_t *, int) = exif[0] == 'I' ? little_endian : big_endian;
    size_t directory = number(exif + 4, 4);
    if (directory > size - 2)
        return EXIF_UPRIGHT;
    size_t count = MIN(number(exif + directory, 2), (size - directory - 2) / ENTRY_BYTES);
    for (const uint8_t *entry = exif + directory + 2; count--; entry += ENTRY_BYTES) {
        if (number(entry, 2) == TAG_ORIENTATION) {
            uint32_t value = number(entry + 8, number(entry + 2, 2) == TYPE_LONG ? 4 : 2);
            return value >= 1 && value <= 8 ? (int)value : EXIF_UPRIGHT;
        }
    }
    return EXIF_UPRIGHT;
}

int exif_turn_upright(struct image *image, int orientation, struct error *e)
{
    /* How to walk the stored picture so as to meet the upright one's pixels in order. */
    static const struct walk {
        bool from_right, from_bottom, by_columns;
    } walks[] = {
        [2] = {true, false, false}, [3] = {true, true, false}, [4] = {false, true, false},
        [5] = {false, false, true}, [6] = {false, true, true}, [7] = {true, true, true},
        [8] = {true, false, true},
    };
    if (orientation == EXIF_UPRIGHT)
        return 0;
    const struct walk w = walks[orientation];
    const int channels = image->channels;
    struct image turned;
    if (image_new(&turned, w.by_columns ? image->height : image->width,
                  w.by_columns ? image->width : image->height, channels, e) < 0)
        return -1;

    const uint8_t *start = image_row(image, w.from_bottom ? image->height - 1 : 0) +
                           (w.from_right ? image->width - 1 : 0) * channels;
    ptrdiff_t across = w.from_right ? -channels : channels;
    ptrdiff_t down = w.from_bottom ? -(ptrdiff_t)image->stride : (ptrdiff_t)image->stride;
    ptrdiff_t x_step = w.by_columns ? down : across, y_step = w.by_columns ? across : down;
    for (int y = 0; y < turned.height; y++) {
        uint8_t *to = image_row(&turned, y);
        for (int x = 0; x < turned.width; x++)
            for (int c = 0; c < channels; c++)
                *to++ = start[y * y_step + x * x_step + c];
    }
    image_free(image);
    *image = turned;
    return 0;
}
