/* BMP. stb_image reads direct colour. Palettes are read here, since it refuses their run-length
 * forms and loses entries of OS/2's. */
#include <string.h>

#include "base/buffer.h"
#include "codec/formats.h"
#include "image/samples.h"

enum {
    FILE_HEADER = 14,
    OS2_HEADER = 12,
    SHORTEST_OS2_V2_HEADER = 16,
    PLAIN_HEADER = 40,
    OS2_V2_HEADER = 64,
    V4_HEADER = 108,
    V5_HEADER = 124
};
enum { OFFSET_FIELD = 10, MASK_FIELDS = 54, RGB_MASK_BYTES = 12 };
enum compression { PLAIN, RLE8, RLE4, MASKS, HOLDS_JPEG, HOLDS_PNG, MASKS_WITH_ALPHA };

struct bmp {
    size_t header, data, stride; /* the header's size; the offset of the rows, and their size */
    int width, height, depth;
    uint32_t compression;
    bool top_down, has_alpha_mask;
    uint8_t palette[256][3];
};

static int read_header(const struct image_file *f, struct bmp *b, struct error *e)
{
    const uint8_t *h = f->bytes + FILE_HEADER;
    if (f->size < FILE_HEADER + OS2_HEADER)
        return fail_cut_off(e, f);
    b->data = little_endian(f->bytes + OFFSET_FIELD, 4);
    b->header = little_endian(h, 4);
    bool os2 = b->header == OS2_HEADER;
    if ((!os2 && b->header < SHORTEST_OS2_V2_HEADER) || b->header > V5_HEADER ||
        b->data < FILE_HEADER + b->header)
        return fail_damaged(e, f, "bad header");
    if (FILE_HEADER + b->header > f->size)
        return fail_cut_off(e, f);

    int64_t width = (int32_t)little_endian(h + 4, os2 ? 2 : 4);
    int64_t height = (int32_t)(os2 ? little_endian(h + 6, 2) : little_endian(h + 8, 4));
    b->top_down = height < 0;
    height = b->top_down ? -height : height;
    if (image_check_size(width, height, f->max_pixels, e) < 0)
        return -1;
    b->width = (int)width;
    b->height = (int)height;
    b->depth = (int)little_endian(h + (os2 ? 10 : 14), 2);
    b->compression = b->header < 20 ? PLAIN : little_endian(h + 16, 4);
    b->has_alpha_mask = (b->compression == MASKS_WITH_ALPHA || b->header >= PLAIN_HEADER + 16) &&
                        b->data >= MASK_FIELDS + 16;
    if (b->compression == MASKS_WITH_ALPHA)
        b->compression = MASKS;
    b->stride = divide_up((size_t)b->width * b->depth, 32) * 4;
    return 0;
}

/* Valid, and rare enough that no decoder here reads it; or NULL. */
static const char *unusual_kind(const struct bmp *b)
{
    bool os2 = b->header < PLAIN_HEADER || b->header == OS2_V2_HEADER;
    if (os2 && b->compression == 3)
        return "OS/2's Huffman compression";
    if (os2 && b->compression == 4)
        return "OS/2's 24-bit run lengths";
    if (b->compression == HOLDS_JPEG || b->compression == HOLDS_PNG)
        return b->compression == HOLDS_JPEG ? "a JPEG file inside" : "a PNG file inside";
    if (b->compression > MASKS)
        return "CMYK colour or a video codec's compression";
    if (b->depth == 64)
        return "64 bits a pixel";
    return b->compression == MASKS && b->depth == 24 ? "24-bit colour masks" : NULL;
}

static int fail_unusual(const char *kind, struct error *e)
{
    return fail(e, ERR_UNSUPPORTED_IMAGE, "BMP with %s is not supported; convert it to PNG", kind);
}

static int check_rows(const struct image_file *f, const struct bmp *b, struct error *e)
{
    if (unusual_kind(b))
        return fail_unusual(unusual_kind(b), e);
    int depth = b->depth;
    bool fits[] = {[PLAIN] = depth == 24 || (depth && depth <= 32 && !(depth & (depth - 1))),
                   [RLE8] = depth == 8,
                   [RLE4] = depth == 4,
                   [MASKS] = depth == 16 || depth == 32};
    if (!fits[b->compression])
        return fail_damaged(e, f, "bad bits per pixel");
    size_t needed = b->stride * (b->height - 1) + divide_up((size_t)b->width * depth, 8);
    if (b->compression == RLE8 || b->compression == RLE4)
        needed = 0;
    return b->data > f->size || needed > f->size - b->data ? fail_cut_off(e, f) : 0;
}

static void read_palette(const struct image_file *f, struct bmp *b)
{
    size_t entry = b->header == OS2_HEADER ? 3 : 4, at = FILE_HEADER + b->header;
    for (size_t i = 0; i < COUNT_OF(b->palette) && at + entry <= b->data; i++, at += entry)
        for (int c = 0; c < 3; c++)
            b->palette[i][c] = f->bytes[at + 2 - c];
}

static int index_at(const uint8_t *packed, size_t i, int depth)
{
    size_t bit = i * depth;
    return packed[bit / 8] >> (8 - depth - bit % 8) & ((1 << depth) - 1);
}

/* `y` counts rows in the file's order. What falls outside is dropped, as Windows does. */
static void put(const struct bmp *b, const struct image *out, size_t x, size_t y, int index)
{
    if (x < (size_t)b->width && y < (size_t)b->height)
        memcpy(image_row(out, (int)(b->top_down ? y : b->height - 1 - y)) + 3 * x,
               b->palette[index], 3);
}

static int expand_runs(const struct image_file *f, const struct bmp *b, const struct image *out,
                       struct error *e)
{
    enum { END_OF_ROW, END_OF_PICTURE, MOVE };
    size_t x = 0, y = 0, at = b->data;
    while (y < (size_t)b->height) {
        if (at + 2 > f->size)
            return fail_cut_off(e, f);
        const uint8_t *code = f->bytes + at;
        size_t repeats = code[0], kind = code[1];
        at += 2;
        if (!repeats && kind >= MOVE)
            at += kind == MOVE ? 2 : divide_up(kind * b->depth, 16) * 2;
        if (at > f->size)
            return fail_cut_off(e, f);

        if (repeats) {
            for (size_t i = 0; i < repeats && x < (size_t)b->width; i++)
                put(b, out, x++, y, index_at(code + 1, b->depth == 4 ? i % 2 : 0, b->depth));
        } else if (kind == END_OF_PICTURE) {
            break;
        } else if (kind == END_OF_ROW) {
            x = 0;
            y++;
        } else if (kind == MOVE) {
            x += code[2];
            y += code[3];
        } else {
            for (size_t i = 0; i < kind; i++)
                put(b, out, x++, y, index_at(code + 2, i, b->depth));
        }
    }
    return 0;
}

static int decode_indexed(const struct image_file *f, struct bmp *b, struct image *out,
                          struct error *e)
{
    if (image_new(out, b->width, b->height, 3, e) < 0)
        return -1;
    read_palette(f, b);
    bool runs = b->compression != PLAIN; /* what they skip keeps the first colour */
    for (int y = 0; y < b->height; y++)
        for (int x = 0; x < b->width; x++)
            put(b, out, x, y, runs ? 0 : index_at(f->bytes + b->data + y * b->stride, x, b->depth));
    return runs ? expand_runs(f, b, out, e) : 0;
}

static int check_masks(const uint8_t *masks, struct error *e)
{
    for (size_t c = 0; c < 4; c++) {
        int bits = __builtin_popcount(little_endian(masks + 4 * c, 4));
        if (bits > 8)
            return fail_unusual("more than 8 bits for a colour", e);
        if (bits == 0 && c < 3)
            return fail_unusual("fewer than three colours", e);
    }
    return 0;
}

/* stb_image stumbles over some header sizes, and over a gap before the rows: it gets a copy with
 * a version 4 header, and the rows right behind. */
static int decode_direct(const struct image_file *f, const struct bmp *b, struct image *out,
                         struct error *e)
{
    enum { WIDTH = 18, HEIGHT = 22, PLANES = 26, DEPTH = 28, COMPRESSION = 30 };
    uint8_t header[FILE_HEADER + V4_HEADER] = {
        'B',
        'M', [OFFSET_FIELD] = FILE_HEADER + V4_HEADER, [FILE_HEADER] = V4_HEADER, [PLANES] = 1};
    int32_t height = b->top_down ? -b->height : b->height;
    memcpy(header + WIDTH, &b->width, 4);
    memcpy(header + HEIGHT, &height, 4);
    header[DEPTH] = b->depth;
    header[COMPRESSION] = b->compression;
    if (b->compression == MASKS) {
        if (b->data < MASK_FIELDS + RGB_MASK_BYTES)
            return fail_damaged(e, f, "no colour masks");
        memcpy(header + MASK_FIELDS, f->bytes + MASK_FIELDS,
               RGB_MASK_BYTES + (b->has_alpha_mask ? 4 : 0));
        if (check_masks(header + MASK_FIELDS, e) < 0)
            return -1;
    }
    struct buffer file = {0};
    buffer_append(&file, header, sizeof header);
    buffer_append(&file, f->bytes + b->data, f->size - b->data);
    struct image_file plain = {f->format, (const uint8_t *)file.data, .size = file.size};
    int status = file.failed ? fail_no_memory(e) : decode_with_stb(&plain, out, e);
    buffer_free(&file);
    /* Screen grabbers write their spare byte under any header, and Pillow its alpha. */
    out->padded = out->channels == 4 && !samples_need_alpha(out);
    return status;
}

int decode_bmp(struct image_file *f, struct image *out, struct error *e)
{
    struct bmp b = {0};
    if (read_header(f, &b, e) < 0 || check_rows(f, &b, e) < 0)
        return -1;
    return b.depth <= 8 ? decode_indexed(f, &b, out, e) : decode_direct(f, &b, out, e);
}
