/* Any bytes as an image file, and whatever they decode to through every way of cutting lines. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "codec/decode.h"
#include "codec/formats.h"
#include "image/resize.h"
#include "unit/cutting.h"

enum { MAX_PIXELS = 1 << 16, MAX_COLUMNS = 512, RAW_WIDTH_LIMIT = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Without this, next to no changed PNG would get past its first chunk. */
static void mend_png_checksums(uint8_t *file, size_t size)
{
    if (size < 8 || memcmp(file, "\x89PNG", 4) != 0)
        return;
    for (size_t at = 8; size - at >= 12 && big_endian(file + at, 4) <= size - at - 12;) {
        size_t length = big_endian(file + at, 4);
        uint32_t crc = __builtin_bswap32(libdeflate_crc32(0, file + at + 4, length + 4));
        memcpy(file + at + 8 + length, &crc, 4);
        at += length + 12;
    }
}

static void cut(const struct image *picture, const struct line_options *options)
{
    static float input[LINE_HEIGHT * MAX_COLUMNS];
    struct lines lines;
    struct error e;
    if (lines_cut(picture, options, &lines, &e) < 0)
        return;
    for (size_t i = 0; i < lines.count; i++) {
        const struct line *line = &lines.items[i];
        if (box_is_empty(line->frame) || box_is_empty(image_box(&line->grey)))
            abort();
        size_t width = resize_width(&line->grey, LINE_HEIGHT);
        if (width <= MAX_COLUMNS)
            resize_to_floats(&line->grey, 0, (int)width, LINE_HEIGHT, input);
    }
    lines_free(&lines);
}

static void cut_both_ways(const struct image *picture, size_t choice)
{
    const struct box area = {-2, 1, 40, 30};
    struct line_options options = {.max_pixels = MAX_PIXELS, .max_lines = 64};
    cut(picture, &options);
    options.letter = (struct letter_options){
        .mode = choice % 4, .threshold = 128, .luma = choice & 4, .compat = choice & 8};
    options.area = choice & 16 ? &area : NULL;
    options.reversed = choice & 32;
    options.layout = choice % 2;
    cut(picture, &options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = size ? malloc(size) : NULL;
    if (!file)
        return 0;
    memcpy(file, data, size);
    mend_png_checksums(file, size);

    /* What is no file serves as raw rows, which lets the fuzzer draw. */
    struct image picture;
    struct error e;
    size_t width = 1 + data[0] % RAW_WIDTH_LIMIT, height = size / width;
    if (image_decode(file, size, MAX_PIXELS, NULL, &picture, &e) == 0 ||
        image_from_pixels(file, width * height, (int)width, (int)height, 1, MAX_PIXELS, &picture,
                          &e) == 0)
        cut_both_ways(&picture, size);
    image_free(&picture);
    free(file);
    return 0;
}
