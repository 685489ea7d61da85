#include "codec/encode.h"

#include <libdeflate.h>
#include <stdlib.h>

enum { FASTEST = 1 };

static void append_number(struct buffer *out, uint32_t n)
{
    const uint8_t bytes[] = {n >> 24, n >> 16, n >> 8, n};
    buffer_append(out, bytes, sizeof bytes);
}

static void append_chunk(struct buffer *out, const char *name, const void *data, size_t size)
{
    append_number(out, size);
    buffer_puts(out, name);
    buffer_append(out, data, size);
    append_number(out, libdeflate_crc32(libdeflate_crc32(0, name, 4), data, size));
}

static void append_header(const struct image *image, struct buffer *out)
{
    static const uint8_t colour_types[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
    uint32_t w = image->width, h = image->height;
    const uint8_t header[13] = {w >> 24, w >> 16, w >> 8, w, h >> 24,
                                h >> 16, h >> 8,  h,      8, colour_types[image->channels]};
    buffer_puts(out, "\x89PNG\r\n\x1a\n");
    append_chunk(out, "IHDR", header, sizeof header);
}

int image_encode_png(const struct image *image, struct buffer *out, struct error *e)
{
    struct buffer rows = {0};
    for (int y = 0; y < image->height; y++) {
        buffer_append(&rows, "", 1); /* no filter */
        buffer_append(&rows, image_row(image, y), (size_t)image->width * image->channels);
    }
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(FASTEST);
    size_t room = libdeflate_zlib_compress_bound(NULL, rows.size);
    void *deflated = malloc(room);
    bool ready = !rows.failed && deflater && deflated;
    if (ready) {
        append_header(image, out);
        append_chunk(out, "IDAT", deflated,
                     libdeflate_zlib_compress(deflater, rows.data, rows.size, deflated, room));
        append_chunk(out, "IEND", "", 0);
    }
    free(deflated);
    libdeflate_free_compressor(deflater);
    buffer_free(&rows);
    return ready && !out->failed ? 0 : fail_no_memory(e);
}
