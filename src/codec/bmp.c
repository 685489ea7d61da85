/* BMP. stb_image reads direct colour. Palettes are read here, since it refuses their run-length
 * forms and loses entries of OS/2's. */
#include <string.h>

#include "base/buffer.h"
#include "codec/formats.h"

enum { FILE_HEADER = 14, OS2_HEADER = 12, PLAIN_HEADER = 40, V4_HEADER = 108, V5_HEADER = 124 };
enum { OFFSET_FIELD = 10, RGB_MASK_BYTES = 12 };
enum compression { PLAIN, RLE8, RLE4, MASKS };

struct bmp {
    size_t header, data, stride; /* the header's size; the offset of the rows, and their size */
    int width, height, depth;
    uint32_t compression;
    bool top_down;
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
    if ((!os2 && b->header < PLAIN_HEADER) || b->header > V5_HEADER ||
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
    b->compression = os2 ? PLAIN : little_endian(h + 16, 4);
    b->stride = divide_up((size_t)b->width * b->depth, 32) * 4;
    return 0;
}

static int check_rows(const struct image_file *f, const struct bmp *b, struct error *e)
{
    if (b->compression > MASKS)
        return fail(e, ERR_UNSUPPORTED_IMAGE,
                    "BMP with compression %u is not supported; convert it to PNG", b->compression);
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

/* stb_image stumbles over some header sizes, and over a gap before the rows: it gets a copy with
 * a version 4 header, and the rows right behind. */
static int decode_direct(const struct image_file *f, const struct bmp *b, struct image *out,
                         struct error *e)
{
    enum { WIDTH = 18, HEIGHT = 22, PLANES = 26, DEPTH = 28, COMPRESSION = 30, MASK_FIELDS = 54 };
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
        bool has_alpha = b->header > PLAIN_HEADER + RGB_MASK_BYTES && b->data >= MASK_FIELDS + 16;
        memcpy(header + MASK_FIELDS, f->bytes + MASK_FIELDS, RGB_MASK_BYTES + (has_alpha ? 4 : 0));
    }
    struct buffer file = {0};
    buffer_append(&file, header, sizeof header);
    buffer_append(&file, f->bytes + b->data, f->size - b->data);
    struct image_file plain = {f->format, (const uint8_t *)file.data, .size = file.size};
    int status = file.failed ? fail_no_memory(e) : decode_with_stb(&plain, out, e);
    buffer_free(&file);
    image_detect_padding(out);
    return status;
}

int decode_bmp(struct image_file *f, struct image *out, struct error *e)
{
    struct bmp b = {0};
    if (read_header(f, &b, e) < 0 || check_rows(f, &b, e) < 0)
        return -1;
    return b.depth <= 8 ? decode_indexed(f, &b, out, e) : decode_direct(f, &b, out, e);
}
