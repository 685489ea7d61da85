#include "codec/decode.h"

#include <string.h>

#include "codec/exif.h"
#include "codec/foreign.h"
#include "codec/formats.h"

#define FORMATS_READ "PNG, JPEG, BMP, GIF or WebP"

static bool has(const struct image_file *f, size_t offset, const char *magic)
{
    size_t length = strlen(magic);
    return f->size >= offset + length && memcmp(f->bytes + offset, magic, length) == 0;
}

/* Plain text may start with "BM" too, but has no zero where the header's length ends. */
static bool is_bmp(const struct image_file *f)
{
    return has(f, 0, "BM") && memchr(f->bytes, 0, MIN(f->size, 18));
}

static int refuse_format(const struct image_file *f, struct error *e)
{
    const char *name = foreign_format(f->bytes, f->size);
    if (name)
        return fail(e, ERR_UNSUPPORTED_IMAGE, "%s is not supported; convert it to " FORMATS_READ,
                    name);
    if (f->size == 0)
        return fail(e, ERR_BAD_IMAGE, "the image is empty; send a " FORMATS_READ " file");
    if (has(f, 0, "data:") || has(f, 0, "iVBORw0K") || has(f, 0, "/9j/"))
        return fail(e, ERR_BAD_IMAGE,
                    "the image is still base64 text; send its bytes, or JSON with \"image\"");
    return fail(e, ERR_BAD_IMAGE,
                "these %zu bytes are not an image; send a " FORMATS_READ
                " file, or describe raw rows with 'pixels'",
                f->size);
}

typedef int format_decoder(struct image_file *f, struct image *out, struct error *e);

/* Also names the format. NULL if it is none of these. */
static format_decoder *decoder_of(struct image_file *f)
{
    const struct {
        const char *name;
        bool matches;
        format_decoder *decode;
    } formats[] = {
        {"PNG", has(f, 0, "\x89PNG"), decode_png},
        {"JPEG", has(f, 0, "\xff\xd8\xff") && !has(f, 3, "\xf7"), decode_jpeg},
        {"BMP", is_bmp(f), decode_bmp},
        {"GIF", has(f, 0, "GIF87a") || has(f, 0, "GIF89a"), decode_gif},
        {"WebP", has(f, 0, "RIFF") && has(f, 8, "WEBP"), decode_webp},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].matches) {
            f->format = formats[i].name;
            return formats[i].decode;
        }
    }
    return NULL;
}

bool image_is_file(const void *bytes, size_t size)
{
    return decoder_of(&(struct image_file){.bytes = bytes, .size = size}) ||
           foreign_format(bytes, size);
}

int image_decode(const void *bytes, size_t size, size_t max_pixels, const struct box *wanted,
                 struct image *out, struct error *e)
{
    struct image_file f = {.bytes = bytes,
                           .size = size,
                           .max_pixels = max_pixels,
                           .wanted = wanted,
                           .orientation = EXIF_UPRIGHT};
    *out = (struct image){0};
    format_decoder *decode = decoder_of(&f);
    if (!decode)
        return refuse_format(&f, e);
    if (decode(&f, out, e) < 0 || exif_turn_upright(out, f.orientation, e) < 0) {
        image_free(out);
        return -1;
    }
    return 0;
}

int image_from_pixels(const void *bytes, size_t size, int width, int height, int channels,
                      size_t max_pixels, struct image *out, struct error *e)
{
    *out = (struct image){0};
    if (channels != 1 && channels != 3 && channels != 4)
        return fail(e, ERR_BAD_IMAGE, "raw pixels have 1, 3 or 4 channels, not %d", channels);
    if (image_check_size(width, height, max_pixels, e) < 0)
        return -1;
    size_t stride = (size_t)width * channels;
    if (size != stride * height)
        return fail(e, ERR_BAD_IMAGE, "pixels=%dx%dx%d needs %zu bytes, but the image has %zu",
                    width, height, channels, stride * height, size);
    *out = (struct image){.pixels = (uint8_t *)bytes,
                          .width = width,
                          .height = height,
                          .channels = channels,
                          .padded = channels == 4,
                          .stride = stride};
    return 0;
}
