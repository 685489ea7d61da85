/* Every PNG has its chunks, checksums and inflated size checked here. The kinds that screenshots
 * come in are then unfiltered where they lie; stb_image expands the others. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "codec/exif.h"
#include "codec/formats.h"
#include "codec/unfilter.h"

enum { SIGNATURE_BYTES = 8, HEADER_BYTES = 13, CHUNK_FRAME_BYTES = 12, PALETTE_BYTES = 3 * 256 };
enum { TYPE_PALETTE = 3 };

struct png_span {
    const uint8_t *data;
    size_t size;
};

struct png {
    struct png_span header, palette, transparency, deflated;
    struct buffer joined; /* holds `deflated` when it came in several chunks */
    int width, height, depth, type, samples;
    bool interlaced;
};

static int read_header(const struct image_file *f, struct png_span chunk, struct png *png,
                       struct error *e)
{
    static const struct {
        int samples, depths;
    } types[] = {[0] = {1, 1 | 2 | 4 | 8 | 16},
                 [2] = {3, 8 | 16},
                 [TYPE_PALETTE] = {1, 1 | 2 | 4 | 8},
                 [4] = {2, 8 | 16},
                 [6] = {4, 8 | 16}};
    const uint8_t *h = chunk.data;
    if (chunk.size != HEADER_BYTES)
        return fail_damaged(e, f, "bad header");
    if (image_check_size(big_endian(h, 4), big_endian(h + 4, 4), f->max_pixels, e) < 0)
        return -1;
    int depth = h[8], type = h[9];
    if (type >= (int)COUNT_OF(types) || !(types[type].depths & depth) || (depth & (depth - 1)) ||
        h[10] || h[11] || h[12] > 1)
        return fail_damaged(e, f, "bad header");
    *png = (struct png){.header = chunk,
                        .width = (int)big_endian(h, 4),
                        .height = (int)big_endian(h + 4, 4),
                        .depth = depth,
                        .type = type,
                        .samples = types[type].samples,
                        .interlaced = h[12]};
    return 0;
}

static int add_deflated(const struct image_file *f, struct png_span chunk, struct png *png,
                        struct error *e)
{
    if (png->deflated.size == 0) {
        png->deflated = chunk;
        return 0;
    }
    if (png->joined.size == 0) {
        buffer_reserve(&png->joined, f->size);
        buffer_append(&png->joined, png->deflated.data, png->deflated.size);
    }
    buffer_append(&png->joined, chunk.data, chunk.size);
    png->deflated = (struct png_span){(const uint8_t *)png->joined.data, png->joined.size};
    return png->joined.failed ? fail_no_memory(e) : 0;
}

static bool named(const uint8_t *name, const char *expected)
{
    return memcmp(name, expected, 4) == 0;
}

static int take_chunk(struct image_file *f, const uint8_t *name, struct png_span chunk,
                      struct png *png, struct error *e)
{
    if (named(name, "CgBI"))
        return fail(e, ERR_UNSUPPORTED_IMAGE,
                    "Apple's CgBI variant of PNG is not supported; convert it to plain PNG");
    if (!png->header.data)
        return named(name, "IHDR") ? read_header(f, chunk, png, e)
                                   : fail_damaged(e, f, "no header");
    if (named(name, "IDAT"))
        return add_deflated(f, chunk, png, e);
    if (named(name, "PLTE"))
        png->palette = chunk;
    else if (named(name, "tRNS") && png->samples % 2 == 1) /* else it has alpha already */
        png->transparency = chunk;
    else if (named(name, "eXIf"))
        f->orientation = exif_orientation(chunk.data, chunk.size);
    else if (name[0] < 'a' && !named(name, "IEND")) /* a capital means that it must be understood */
        return fail_damaged(e, f, "a chunk is unknown or out of place");
    return 0;
}

static int read_chunks(struct image_file *f, struct png *png, struct error *e)
{
    if (f->size < SIGNATURE_BYTES)
        return fail_cut_off(e, f);
    if (memcmp(f->bytes + 4, "\r\n\x1a\n", 4) != 0)
        return fail_damaged(e, f, "it was sent as text, which changed its line ends");
    for (size_t at = SIGNATURE_BYTES; f->size - at >= CHUNK_FRAME_BYTES;) {
        const uint8_t *name = f->bytes + at + 4;
        struct png_span chunk = {name + 4, big_endian(f->bytes + at, 4)};
        if (chunk.size > f->size - at - CHUNK_FRAME_BYTES)
            break;
        if (libdeflate_crc32(0, name, chunk.size + 4) != big_endian(chunk.data + chunk.size, 4))
            return fail_damaged(e, f, "a chunk has a wrong CRC checksum");
        if (take_chunk(f, name, chunk, png, e) < 0)
            return -1;
        if (named(name, "IEND"))
            return png->deflated.size ? 0 : fail_damaged(e, f, "no pixel data");
        at += CHUNK_FRAME_BYTES + chunk.size;
    }
    return fail_cut_off(e, f);
}

/* Each row starts with a byte that names its filter. */
static size_t filtered_size(const struct png *png, size_t width, size_t height)
{
    return width ? height * (1 + divide_up(width * png->samples * png->depth, 8)) : 0;
}

static size_t inflated_size(const struct png *png)
{
    static const struct interlace_pass {
        int x, y, x_step, y_step;
    } passes[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                  {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    if (!png->interlaced)
        return filtered_size(png, png->width, png->height);
    size_t size = 0;
    for (const struct interlace_pass *p = passes; p < passes + COUNT_OF(passes); p++)
        size += filtered_size(png, divide_up(MAX(png->width - p->x, 0), p->x_step),
                              divide_up(MAX(png->height - p->y, 0), p->y_step));
    return size;
}

/* Into a buffer of the exact size, which is what bounds a compression bomb. */
static int inflate_rows(const struct image_file *f, const struct png *png, struct image *out,
                        struct error *e)
{
    size_t size = inflated_size(png);
    uint8_t *rows = out->memory = malloc(size + UNFILTER_OVERREAD);
    struct libdeflate_decompressor *inflater = rows ? libdeflate_alloc_decompressor() : NULL;
    if (!inflater)
        return fail_no_memory(e);
    memset(rows + size, 0, UNFILTER_OVERREAD);
    enum libdeflate_result result = libdeflate_zlib_decompress(
        inflater, png->deflated.data, png->deflated.size, rows, size, NULL);
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_BAD_DATA)
        return fail_damaged(e, f, "its pixel data is corrupt or has a wrong Adler checksum");
    if (result != LIBDEFLATE_SUCCESS)
        return fail_damaged(e, f, "its pixel data does not fit its width and height");
    return 0;
}

static int unfilter_in_place(const struct image_file *f, const struct png *png, struct image *out,
                             struct error *e)
{
    *out = (struct image){.pixels = (uint8_t *)out->memory + 1,
                          .width = png->width,
                          .height = png->height,
                          .channels = png->samples,
                          .stride = filtered_size(png, png->width, 1),
                          .memory = out->memory};
    struct box wanted = image_box(out);
    if (f->wanted && f->orientation == EXIF_UPRIGHT)
        wanted = box_intersection(wanted, *f->wanted);
    return unfilter(out, wanted) ? 0 : fail_damaged(e, f, "a row has an unknown filter");
}

static void append_chunk(struct buffer *file, const char *name, struct png_span chunk)
{
    const uint8_t size[] = {chunk.size >> 24, chunk.size >> 16, chunk.size >> 8, chunk.size};
    buffer_append(file, size, 4);
    buffer_puts(file, name);
    buffer_append(file, chunk.data, chunk.size);
    buffer_append(file, "\0\0\0\0", 4); /* stb_image reads no checksum */
}

/* stb_image gets only the chunks that were checked, and a full palette: it would take a missing
 * entry from its stack. */
static int expand_with_stb(const struct image_file *f, const struct png *png, struct image *out,
                           struct error *e)
{
    uint8_t palette[PALETTE_BYTES] = {0};
    if (png->type == TYPE_PALETTE && png->palette.size == 0)
        return fail_damaged(e, f, "no palette");
    struct buffer file = {0};
    buffer_append(&file, f->bytes, SIGNATURE_BYTES);
    append_chunk(&file, "IHDR", png->header);
    if (png->type == TYPE_PALETTE) {
        memcpy(palette, png->palette.data, MIN(png->palette.size, sizeof palette));
        append_chunk(&file, "PLTE", (struct png_span){palette, sizeof palette});
    }
    if (png->transparency.size)
        append_chunk(&file, "tRNS", png->transparency);
    append_chunk(&file, "IDAT", png->deflated);
    append_chunk(&file, "IEND", (struct png_span){palette, 0});

    struct image_file checked = {f->format, (const uint8_t *)file.data, .size = file.size};
    int status = file.failed ? fail_no_memory(e) : decode_with_stb(&checked, out, e);
    buffer_free(&file);
    return status;
}

static int decode_chunks(const struct image_file *f, const struct png *png, struct image *out,
                         struct error *e)
{
    if (inflate_rows(f, png, out, e) < 0)
        return -1;
    if (png->depth == 8 && png->type != TYPE_PALETTE && !png->interlaced && !png->transparency.size)
        return unfilter_in_place(f, png, out, e);
    image_free(out);
    return expand_with_stb(f, png, out, e);
}

int decode_png(struct image_file *f, struct image *out, struct error *e)
{
    struct png png = {0};
    int status = read_chunks(f, &png, e) < 0 ? -1 : decode_chunks(f, &png, out, e);
    buffer_free(&png.joined);
    return status;
}
