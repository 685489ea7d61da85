/* Every PNG has its chunks, checksums and inflated size checked here. Those of whole bytes a
 * sample are then unfiltered where they lie; stb_image expands palettes, bits and colour keys. */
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

/* The pixels that are stored together: all of them, or one of an interlaced file's seven grids. */
struct png_pass {
    int x, y, x_step, y_step;
    int width, height; /* both 0 if it has no pixels */
};

static size_t pass_count(const struct png *png)
{
    return png->interlaced ? 7 : 1;
}

static struct png_pass pass_at(const struct png *png, size_t index)
{
    static const int grids[][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                   {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    const int *grid = grids[png->interlaced + index];
    struct png_pass p = {grid[0], grid[1], grid[2], grid[3], 0, 0};
    if (p.x < png->width && p.y < png->height) {
        p.width = (int)divide_up(png->width - p.x, p.x_step);
        p.height = (int)divide_up(png->height - p.y, p.y_step);
    }
    return p;
}

static size_t inflated_size(const struct png *png)
{
    size_t size = 0;
    for (size_t i = 0; i < pass_count(png); i++)
        size += filtered_size(png, pass_at(png, i).width, pass_at(png, i).height);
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

static struct image view_of_pass(const struct png *png, struct png_pass pass, uint8_t *filtered)
{
    return (struct image){.pixels = filtered + 1,
                          .width = pass.width,
                          .height = pass.height,
                          .channels = png->samples,
                          .stride = filtered_size(png, pass.width, 1)};
}

#define fail_filter(e, f) fail_damaged(e, f, "a row has an unknown filter")

static int unfilter_in_place(const struct image_file *f, const struct png *png, struct image *out,
                             struct error *e)
{
    void *memory = out->memory;
    *out = view_of_pass(png, pass_at(png, 0), memory);
    out->memory = memory;
    struct box wanted = image_box(out);
    if (f->wanted && f->orientation == EXIF_UPRIGHT)
        wanted = box_intersection(wanted, *f->wanted);
    return unfilter(out, wanted) ? 0 : fail_filter(e, f);
}

static int deinterlace(const struct image_file *f, const struct png *png, uint8_t *filtered,
                       struct image *out, struct error *e)
{
    if (image_new(out, png->width, png->height, png->samples, e) < 0)
        return -1;
    const size_t samples = png->samples;
    for (size_t i = 0; i < pass_count(png); i++) {
        const struct png_pass pass = pass_at(png, i);
        const struct image part = view_of_pass(png, pass, filtered);
        if (!unfilter(&part, image_box(&part)))
            return fail_filter(e, f);
        for (int y = 0; y < pass.height; y++)
            for (size_t x = 0; x < (size_t)pass.width; x++)
                memcpy(image_row(out, pass.y + y * pass.y_step) +
                           (pass.x + x * pass.x_step) * samples,
                       image_row(&part, y) + x * samples, samples);
        filtered += filtered_size(png, pass.width, pass.height);
    }
    return 0;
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

/* `out` holds the filtered rows, of 8 bits a sample. */
static int unfilter_rows(const struct image_file *f, const struct png *png, struct image *out,
                         struct error *e)
{
    if (!png->interlaced)
        return unfilter_in_place(f, png, out, e);
    uint8_t *filtered = out->memory;
    *out = (struct image){0};
    int status = deinterlace(f, png, filtered, out, e);
    free(filtered);
    return status;
}

/* Filters predict each byte from its own kind, so high and low bytes make a picture each. */
static void part_bytes(const struct png *png, uint8_t *high, uint8_t *low)
{
    const uint8_t *from = high;
    for (size_t i = 0; i < pass_count(png); i++) {
        const struct png_pass pass = pass_at(png, i);
        for (int y = 0; y < pass.height; y++) {
            *high++ = *low++ = *from++;
            for (size_t n = (size_t)pass.width * png->samples; n > 0; n--) {
                *high++ = *from++;
                *low++ = *from++;
            }
        }
    }
}

/* Arrays of 8, 10 or 12 bits are often saved unscaled, and their high bytes show next to nothing.
 * The colours, and alpha by itself, then give the highest 8 bits that they use. */
static void join_bytes(const struct image *high, const struct image *low)
{
    enum { UNSCALED_BITS = 4 };
    const int step = high->channels, alpha = step % 2 ? -1 : step - 1;
    int shifts[2] = {0};
    for (int y = 0; y < high->height; y++)
        for (int i = 0; i < high->width * step; i++)
            while (image_row(high, y)[i] >> shifts[i % step == alpha])
                shifts[i % step == alpha]++;
    for (int y = 0; y < high->height; y++) {
        for (int i = 0; i < high->width * step; i++) {
            const int shift = shifts[i % step == alpha];
            uint8_t *sample = image_row(high, y) + i;
            if (shift <= UNSCALED_BITS)
                *sample = (*sample << 8 | image_row(low, y)[i]) >> shift;
        }
    }
}

static int unfilter_16_bits(const struct image_file *f, struct png *png, struct image *out,
                            struct error *e)
{
    struct image_file whole = *f;
    whole.wanted = NULL;
    png->depth = 8;
    struct image low = {.memory = calloc(inflated_size(png) + UNFILTER_OVERREAD, 1)};
    if (!low.memory)
        return fail_no_memory(e);
    part_bytes(png, out->memory, low.memory);
    int status = unfilter_rows(&whole, png, out, e) < 0 ? -1 : unfilter_rows(&whole, png, &low, e);
    if (status == 0)
        join_bytes(out, &low);
    image_free(&low);
    return status;
}

static int decode_chunks(const struct image_file *f, struct png *png, struct image *out,
                         struct error *e)
{
    if (inflate_rows(f, png, out, e) < 0)
        return -1;
    if (png->depth < 8 || png->type == TYPE_PALETTE || png->transparency.size) {
        image_free(out);
        return expand_with_stb(f, png, out, e);
    }
    return png->depth == 16 ? unfilter_16_bits(f, png, out, e) : unfilter_rows(f, png, out, e);
}

int decode_png(struct image_file *f, struct image *out, struct error *e)
{
    struct png png = {0};
    int status = read_chunks(f, &png, e) < 0 ? -1 : decode_chunks(f, &png, out, e);
    buffer_free(&png.joined);
    return status;
}
