/* What the decoders share. Each fills `out`, which image_decode frees if the decoder fails. */
#pragma once

#include "image/image.h"

struct image_file {
    const char *format; /* its name, for messages */
    const uint8_t *bytes;
    size_t size;
    size_t max_pixels;
    const struct box *wanted; /* of the upright picture; may be NULL */
    int orientation;          /* as EXIF numbers it; a decoder sets it, image_decode applies it */
};

int decode_png(struct image_file *f, struct image *out, struct error *e);
int decode_jpeg(struct image_file *f, struct image *out, struct error *e);
int decode_bmp(struct image_file *f, struct image *out, struct error *e);
int decode_gif(struct image_file *f, struct image *out, struct error *e);
int decode_webp(struct image_file *f, struct image *out, struct error *e);

/* stb_image checks neither sizes nor checksums, and pads a file that is cut off: the caller must
 * have seen to all three. */
int decode_with_stb(const struct image_file *f, struct image *out, struct error *e);

#define fail_damaged(e, f, why) \
    fail(e, ERR_BAD_IMAGE, "the %s file is damaged (%s); save or send it again", (f)->format, why)
#define fail_cut_off(e, f)                                                                        \
    fail(e, ERR_BAD_IMAGE, "the %s file is cut off after %zu bytes; send all of it", (f)->format, \
         (f)->size)

static inline uint32_t little_endian(const uint8_t *bytes, int count)
{
    uint32_t value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

static inline uint32_t big_endian(const uint8_t *bytes, int count)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}
