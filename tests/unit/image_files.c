/* Files are written here from known pixels, so that every decoded pixel can be checked. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>
#include <libdeflate.h>
#include <webp/encode.h>

#include "codec/decode.h"
#include "codec/encode.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum { WIDTH = 21, HEIGHT = 13, MAX_PIXELS = 1000, PALETTE = 3 };

/* Arbitrary, but the same each time. */
static unsigned sample(int x, int y, int channel, int depth)
{
    uint32_t n = (uint32_t)(x + 64 * y + 4096 * channel + 1) * 2654435761U;
    return (n ^ n >> 15) * 2246822519U >> (32 - depth);
}

static void put_number(struct buffer *b, uint32_t n, int bytes, bool big_endian)
{
    for (int i = 0; i < bytes; i++)
        buffer_append(b, &(uint8_t){n >> 8 * (big_endian ? bytes - 1 - i : i)}, 1);
}

static struct image decoded(const struct buffer *file, const struct box *wanted)
{
    struct image image;
    struct error e = {0};
    image_decode(file->data, file->size, MAX_PIXELS, wanted, &image, &e);
    assert_string_equal(e.text, "");
    return image;
}

static void assert_refused(const void *bytes, size_t size, size_t max_pixels,
                           enum error_cause cause, const char *words)
{
    struct image image;
    struct error e = {0};
    assert_int_equal(image_decode(bytes, size, max_pixels, NULL, &image, &e), -1);
    if (e.cause != cause || !strstr(e.text, words))
        fail_msg("expected '%s', got: %s", words, e.text);
}

/* Cut off anywhere before `needed` bytes, or over the limit, it is refused. Frees the file. */
static void assert_guarded(struct buffer *file, size_t needed)
{
    for (size_t size = 0; size < needed; size++)
        assert_refused(file->data, size, MAX_PIXELS, ERR_BAD_IMAGE, "");
    assert_refused(file->data, file->size, 3, ERR_TOO_LARGE, "max_pixels");
    buffer_free(file);
}

struct png_kind {
    int type, samples, depth;
    bool interlaced, keyed;
};

static void put_chunk(struct buffer *file, const char *name, const void *data, size_t size)
{
    put_number(file, size, 4, true);
    buffer_puts(file, name);
    buffer_append(file, data, size);
    put_number(file, libdeflate_crc32(0, file->data + file->size - size - 4, size + 4), 4, true);
}

static int predict(int filter, int left, int up, int corner)
{
    int a = abs(up - corner), b = abs(left - corner), c = abs(left + up - 2 * corner);
    const int guesses[] = {0, left, up, (left + up) / 2,
                           a <= b && a <= c ? left
                           : b <= c         ? up
                                            : corner};
    return guesses[filter];
}

static void put_pass(struct buffer *rows, struct png_kind k, const int pass[4], int filter)
{
    uint8_t above[8 * WIDTH] = {0};
    const int back = MAX(k.samples * k.depth / 8, 1);
    for (int y = pass[1]; y < HEIGHT; y += pass[3], filter = (filter + 3) % 5) {
        uint8_t row[sizeof above] = {0};
        int bits = 0;
        for (int x = pass[0]; x < WIDTH; x += pass[2])
            for (int c = 0; c < k.samples; c++)
                for (int bit = k.depth - 1; bit >= 0; bit--, bits++)
                    row[bits / 8] |= (sample(x, y, c, k.depth) >> bit & 1) << (7 - bits % 8);
        put_number(rows, filter, 1, true);
        for (int i = 0; i < (bits + 7) / 8; i++) {
            int left = i < back ? 0 : row[i - back], corner = i < back ? 0 : above[i - back];
            put_number(rows, row[i] - predict(filter, left, above[i], corner), 1, true);
        }
        memcpy(above, row, sizeof row);
    }
}

/* The colour key is that of the first pixel. `flaw` is added to the Adler checksum. */
static struct buffer make_png(struct png_kind k, int first_filter, int flaw)
{
    static const int passes[][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                    {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    struct buffer file = {0}, rows = {0}, key = {0};
    for (int p = k.interlaced; p < (k.interlaced ? 8 : 1); p++)
        put_pass(&rows, k, passes[p], first_filter);
    uint8_t deflated[4096], palette[3 * 256];
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(1);
    size_t size =
        libdeflate_zlib_compress(deflater, rows.data, rows.size, deflated, sizeof deflated);
    libdeflate_free_compressor(deflater);
    deflated[size - 1] += flaw;
    for (int i = 0; i < 3 * 256; i++)
        palette[i] = sample(i / 3, 0, i % 3, 8);
    for (unsigned i = 0; k.type == PALETTE && i <= sample(0, 0, 0, k.depth); i++)
        put_number(&key, i < sample(0, 0, 0, k.depth) ? 255 : 0, 1, true);
    for (int c = 0; k.type != PALETTE && c < k.samples; c++)
        put_number(&key, sample(0, 0, c, k.depth), 2, true);

    const uint8_t header[] = {0, 0, 0, WIDTH, 0, 0, 0, HEIGHT, k.depth, k.type, 0, 0, k.interlaced};
    buffer_puts(&file, "\x89PNG\r\n\x1a\n");
    put_chunk(&file, "IHDR", header, sizeof header);
    if (k.type == PALETTE)
        put_chunk(&file, "PLTE", palette, (size_t)3 << k.depth);
    if (k.keyed)
        put_chunk(&file, "tRNS", key.data, key.size);
    put_chunk(&file, "IDAT", deflated, size / 2);
    put_chunk(&file, "IDAT", deflated + size / 2, size - size / 2);
    put_chunk(&file, "IEND", "", 0);
    buffer_free(&rows);
    buffer_free(&key);
    return file;
}

static void assert_png_pixel(const struct image *image, struct png_kind k, int x, int y)
{
    const uint8_t *p = image_row(image, y) + x * image->channels;
    bool is_key = true;
    for (int c = 0; c < image->channels - k.keyed; c++) {
        int channel = k.type == PALETTE ? 0 : c;
        unsigned value = sample(x, y, channel, k.depth);
        is_key &= value == sample(0, 0, channel, k.depth);
        if (k.type == PALETTE)
            assert_int_equal(p[c], sample((int)value, 0, c, 8));
        else
            assert_int_equal(p[c], k.depth == 16 ? value >> 8 : value * 255 / ((1 << k.depth) - 1));
    }
    if (k.keyed)
        assert_int_equal(p[image->channels - 1], is_key ? 0 : 255);
}

static void check_png(struct png_kind k, int first_filter, struct box wanted)
{
    struct buffer file = make_png(k, first_filter, 0);
    struct image image = decoded(&file, &wanted);
    assert_int_equal(image.channels, (k.type == PALETTE ? 3 : k.samples) + k.keyed);
    for (int y = wanted.y1; y < wanted.y2; y++)
        for (int x = wanted.x1; x < wanted.x2; x++)
            assert_png_pixel(&image, k, x, y);
    image_free(&image);
    buffer_free(&file);
}

static void png_of_every_kind_is_exact(void **state)
{
    static const int types[][4] = {
        {0, 1, 1, 16}, {2, 3, 8, 16}, {PALETTE, 1, 1, 8}, {4, 2, 8, 16}, {6, 4, 8, 16}};
    (void)state;
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (int depth = types[t][2]; depth <= types[t][3]; depth *= 2) {
            for (int way = 0; way < 20; way++) {
                struct png_kind k = {types[t][0], types[t][1], depth, way & 1, way & 2 && t < 3};
                check_png(k, way % 5, (struct box){0, 0, WIDTH, HEIGHT});
                check_png(k, way % 5, (struct box){3, way % 11, 9, way % 11 + 2});
            }
        }
    }
}

static void damaged_png_is_refused(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        struct png_kind k = {2, 3, depth, false, false};
        struct buffer file = make_png(k, 0, 1);
        assert_refused(file.data, file.size, MAX_PIXELS, ERR_BAD_IMAGE, "Adler");
        buffer_free(&file);
        file = make_png(k, 0, 0);
        for (size_t i = 0; i < file.size; i++) {
            file.data[i] ^= 4;
            assert_refused(file.data, file.size, MAX_PIXELS, ERR_BAD_IMAGE, "");
            file.data[i] ^= 4;
        }
        assert_guarded(&file, file.size);
    }
}

static void encoded_png_decodes_to_itself(void **state)
{
    (void)state;
    uint8_t pixels[] = {0, 50, 100, 150, 200, 250};
    struct image line = {.pixels = pixels, .width = 2, .height = 2, .channels = 1, .stride = 3};
    struct buffer file = {0};
    struct error e;
    assert_int_equal(image_encode_png(&line, &file, &e), 0);
    struct image image = decoded(&file, NULL);
    assert_memory_equal(image_row(&image, 1), pixels + 3, 2);
    image_free(&image);
    buffer_free(&file);
}

/* 32x16 and black, but for a white block in the top left corner. */
static struct buffer make_jpeg(int orientation, bool progressive)
{
    const uint8_t little[] = {'E', 'x', 'i',  'f', 0, 0, 'I', 'I', 42, 0, 8,           0, 0, 0,
                              1,   0,   0x12, 1,   3, 0, 1,   0,   0,  0, orientation, 0, 0, 0};
    const uint8_t big[] = {'E', 'x', 'i', 'f',  0, 0, 'M', 'M', 0, 42, 0, 0,           0, 8,
                           0,   1,   1,   0x12, 0, 3, 0,   0,   0, 1,  0, orientation, 0, 0};
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = 32;
    jpeg.image_height = 16;
    jpeg.input_components = 1;
    jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, progressive ? big : little, sizeof big);
    for (int y = 0; y < 16; y++) {
        uint8_t row[32] = {0};
        memset(row, y < 8 ? 255 : 0, 8);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    struct buffer file = {0};
    buffer_append(&file, bytes, size);
    free(bytes);
    return file;
}

static void jpeg_is_turned_upright(void **state)
{
    static const char *const corners[] = {
        "",         "top left",  "top right",    "bottom right", "bottom left",
        "top left", "top right", "bottom right", "bottom left"};
    (void)state;
    for (int i = 0; i < 16; i++) {
        int orientation = 1 + i / 2;
        struct buffer file = make_jpeg(orientation, i % 2);
        struct image image = decoded(&file, NULL);
        assert_int_equal(image.width, orientation <= 4 ? 32 : 16);
        int x = strstr(corners[orientation], "left") ? 0 : image.width - 1;
        int y = strstr(corners[orientation], "top") ? 0 : image.height - 1;
        assert_in_range(image_row(&image, y)[x], 250, 255);
        image_free(&image);
        assert_guarded(&file, file.size);
    }
}

static void jpeg_that_ends_early_is_refused(void **state)
{
    (void)state;
    struct buffer file = make_jpeg(1, false);
    file.size -= 6;
    buffer_puts(&file, "\xff\xd9");
    assert_refused(file.data, file.size, MAX_PIXELS, ERR_BAD_IMAGE, "premature end");
    buffer_free(&file);
}

/* `extra` holds the masks or the palette. */
static struct buffer start_bmp(int width, int height, int depth, int compression, const char *extra,
                               size_t extra_size)
{
    const uint32_t fields[] = {
        0, 0, 54 + extra_size, 40, width, height, 1 | depth << 16, compression, 0, 0, 0, 0, 0};
    struct buffer file = {0};
    buffer_puts(&file, "BM");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_number(&file, fields[i], 4, false);
    buffer_append(&file, extra, extra_size);
    return file;
}

static void bmp_is_read_in_both_directions(void **state)
{
    (void)state;
    for (int way = 0; way < 8; way++) {
        int depth = way & 1 ? 32 : 24, height = way & 2 ? -HEIGHT : HEIGHT;
        struct buffer file = start_bmp(WIDTH, height, depth, 0, "a gap", way & 4);
        for (int row = 0; row < HEIGHT; row++) {
            for (int x = 0; x < WIDTH; x++)
                put_number(&file, sample(x, height < 0 ? row : HEIGHT - 1 - row, 0, 24), depth / 8,
                           false);
            put_number(&file, 0, depth == 24 ? WIDTH % 4 : 0, false);
        }
        struct image image = decoded(&file, NULL);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                const uint8_t *p = image_row(&image, y) + x * image.channels;
                assert_int_equal(p[0] << 16 | p[1] << 8 | p[2], sample(x, y, 0, 24));
                assert_true(!image_has_alpha(&image) || p[3] == 255);
            }
        }
        image_free(&image);
        assert_guarded(&file, file.size - 1);
    }
}

static void bmp_palettes_and_runs_are_expanded(void **state)
{
    static const struct {
        int depth, compression;
        size_t size;
        const char *rows;
    } ways[] = {
        {1, 0, 5, "\xe8\0\0\0\x18"},
        {4, 0, 7, "\x11\x10\x10\0\x00\x01\x10"},
        {8, 1, 16, "\2\1\0\3\1\0\1\0\0\0\0\2\3\0\2\1"},
        {4, 2, 12, "\0\5\x11\x10\x10\0\0\0\3\0\2\x11"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct buffer file = start_bmp(5, 2, ways[i].depth, ways[i].compression, "\0\0.\0\0\0#", 8);
        buffer_append(&file, ways[i].rows, ways[i].size);
        buffer_append(&file, "\0\1", ways[i].compression ? 2 : 0);
        struct image image = decoded(&file, NULL);
        char reds[11] = "";
        for (int p = 0; p < 10; p++)
            reds[p] = (char)image_row(&image, p / 5)[3 * (p % 5)];
        assert_string_equal(reds, "...#####.#");
        image_free(&image);
        assert_guarded(&file, file.size);
    }
}

static bool bmp_has_alpha(int compression, const char *masks, const char *two_pixels)
{
    struct buffer file = start_bmp(2, 1, 32, compression, masks, compression ? 16 : 0);
    buffer_append(&file, two_pixels, 8);
    struct image image = decoded(&file, NULL);
    bool has_alpha = image_has_alpha(&image);
    image_free(&image);
    buffer_free(&file);
    return has_alpha;
}

static void bmp_has_alpha_where_the_colours_show_less(void **state)
{
    static const char masks[] = "\0\0\xff\0\0\xff\0\0\xff\0\0\0\0\0\0\xff";
    (void)state;
    assert_false(bmp_has_alpha(0, "", "abc\0xyz\xff"));
    assert_true(bmp_has_alpha(0, "", "abc\0abc\xff"));
    assert_false(bmp_has_alpha(3, masks, "abc\0abc\xff"));
    assert_false(bmp_has_alpha(6, masks, "abc\0xyz\xff"));
    assert_true(bmp_has_alpha(6, masks, "abc\0abc\xff"));
}

static void unusual_bmp_is_read_or_named(void **state)
{
    static const struct {
        int header, depth, compression;
        const char *masks, *words;
    } kinds[] = {
        {40, 64, 0, NULL, "64 bits"},
        {40, 0, 4, NULL, "JPEG"},
        {40, 0, 5, NULL, "PNG file"},
        {40, 32, 11, NULL, "CMYK"},
        {64, 1, 3, NULL, "Huffman"},
        {64, 24, 4, NULL, "run lengths"},
        {40, 24, 3, NULL, "24-bit colour masks"},
        {40, 32, 3, "\0\0\xf0\x3f\0\xfc\x0f\0\xff\3\0\0", "more than 8 bits"},
        {40, 16, 3, "\0\xff\0\0\xff\0\0\0\0\0\0\0", "fewer than three"},
        {16, 24, 0x123456, NULL, NULL}, /* it ends before the compression */
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char extra[24] = "";
        if (kinds[i].masks)
            memcpy(extra, kinds[i].masks, 12);
        struct buffer file =
            start_bmp(1, 1, kinds[i].depth, kinds[i].compression, extra, sizeof extra);
        file.data[14] = (char)kinds[i].header;
        buffer_puts(&file, "bgr.....");
        if (kinds[i].words) {
            assert_refused(file.data, file.size, MAX_PIXELS, ERR_UNSUPPORTED_IMAGE, kinds[i].words);
        } else {
            struct image image = decoded(&file, NULL);
            assert_memory_equal(image.pixels, "rgb", 3);
            image_free(&image);
        }
        buffer_free(&file);
    }
}

static void gif_and_webp_are_whole_or_refused(void **state)
{
    static const char gif[] =
        "GIF89a\2\0\2\0\x80\0\0\0\0\0\1\2\3!\xfe\2hi\0,\0\0\0\0\2\0\2\0\0\2\2\x8c\x53\0;";
    static const uint8_t pixels[] = {1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3};
    (void)state;
    struct buffer files[2] = {{0}};
    uint8_t *webp;
    size_t size = WebPEncodeLosslessRGB(pixels, 2, 2, 6, &webp);
    buffer_append(&files[0], webp, size);
    WebPFree(webp);
    buffer_append(&files[1], gif, sizeof gif - 1);
    for (int i = 0; i < 2; i++) {
        struct image image = decoded(&files[i], NULL);
        assert_memory_equal(image_row(&image, 1) + 4, "\1\2\3\xff", 4);
        image_free(&image);
        assert_guarded(&files[i], files[i].size - i); /* a GIF's trailer adds nothing */
    }
}

static void other_formats_are_named(void **state)
{
    static const struct {
        char start[48];
        const char *name;
    } files[] = {
        {"MM\0*", "TIFF"},
        {"%PDF-1.7", "PDF"},
        {"<?xml version='1.0'?>\n<svg>", "SVG"},
        {"\0\0\0\x18"
         "ftypheic",
         "HEIC"},
        {"\0\0\0\x18"
         "ftypmif1\0\0\0\0avif",
         "AVIF"},
        {"\0\0\1\0\1\0", "ICO"},
        {"P5\n1 1\n255\n", "PGM"},
        {"\xff\x0a", "JPEG XL"},
        {"8BPS", "PSD"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_refused(files[i].start, sizeof files[i].start, MAX_PIXELS, ERR_UNSUPPORTED_IMAGE,
                       files[i].name);
    const char *prose = "BMX bicycles are no pictures";
    assert_refused(prose, strlen(prose), MAX_PIXELS, ERR_BAD_IMAGE, "not an image");
}

static void raw_pixels_are_measured_and_not_copied(void **state)
{
    (void)state;
    uint8_t pixels[16] = {9, 9, 9, 0};
    struct image image;
    struct error e;
    assert_int_equal(image_from_pixels(pixels, 15, 2, 2, 4, MAX_PIXELS, &image, &e), -1);
    assert_non_null(strstr(e.text, "needs 16 bytes"));
    assert_int_equal(image_from_pixels(pixels, 16, 2, 2, 4, MAX_PIXELS, &image, &e), 0);
    assert_ptr_equal(image.pixels, pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_of_every_kind_is_exact),
        cmocka_unit_test(damaged_png_is_refused),
        cmocka_unit_test(encoded_png_decodes_to_itself),
        cmocka_unit_test(jpeg_is_turned_upright),
        cmocka_unit_test(jpeg_that_ends_early_is_refused),
        cmocka_unit_test(bmp_is_read_in_both_directions),
        cmocka_unit_test(bmp_palettes_and_runs_are_expanded),
        cmocka_unit_test(bmp_has_alpha_where_the_colours_show_less),
        cmocka_unit_test(unusual_bmp_is_read_or_named),
        cmocka_unit_test(gif_and_webp_are_whole_or_refused),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(raw_pixels_are_measured_and_not_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
