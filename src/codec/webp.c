/* WebP, through libwebp. Of an animation, the first frame. */
#include <string.h>
#include <webp/decode.h>

#include "codec/exif.h"
#include "codec/formats.h"

enum { FILE_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, FRAME_HEADER_BYTES = 16 };

/* The content of the first chunk of that name, or NULL. */
static const uint8_t *find_chunk(const struct image_file *f, const char *name, size_t *size)
{
    for (size_t at = FILE_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= f->size;) {
        const uint8_t *chunk = f->bytes + at;
        *size = little_endian(chunk + 4, 4);
        at += CHUNK_HEADER_BYTES;
        if (*size > f->size - at)
            break;
        if (memcmp(chunk, name, 4) == 0)
            return f->bytes + at;
        at += round_up(*size, 2);
    }
    return NULL;
}

static int decode_into(const struct image_file *f, const uint8_t *data, size_t size,
                       struct image to, struct error *e)
{
    size_t room = to.stride * (to.height - 1) + (size_t)to.width * 4;
    if (!WebPDecodeRGBAInto(data, size, to.pixels, room, (int)to.stride))
        return fail_damaged(e, f, "its pixel data is corrupt");
    return 0;
}

/* A frame may cover only a part of the canvas; the rest is transparent. */
static int decode_first_frame(const struct image_file *f, struct image *canvas, struct error *e)
{
    size_t size;
    int width, height;
    const uint8_t *frame = find_chunk(f, "ANMF", &size);
    if (!frame || size < FRAME_HEADER_BYTES ||
        !WebPGetInfo(frame + FRAME_HEADER_BYTES, size - FRAME_HEADER_BYTES, &width, &height))
        return fail_damaged(e, f, "no frame");
    struct box box = box_moved((struct box){0, 0, width, height}, 2 * (int)little_endian(frame, 3),
                               2 * (int)little_endian(frame + 3, 3));
    if (box.x2 > canvas->width || box.y2 > canvas->height)
        return fail_damaged(e, f, "a frame lies outside the picture");
    image_fill(canvas, 0);
    return decode_into(f, frame + FRAME_HEADER_BYTES, size - FRAME_HEADER_BYTES,
                       image_view(canvas, box), e);
}

int decode_webp(struct image_file *f, struct image *out, struct error *e)
{
    WebPBitstreamFeatures features;
    if (little_endian(f->bytes + 4, 4) > f->size - CHUNK_HEADER_BYTES)
        return fail_cut_off(e, f);
    if (WebPGetFeatures(f->bytes, f->size, &features) != VP8_STATUS_OK)
        return fail_damaged(e, f, "bad header");
    if (image_check_size(features.width, features.height, f->max_pixels, e) < 0 ||
        image_new(out, features.width, features.height, 4, e) < 0)
        return -1;
    size_t size;
    const uint8_t *exif = find_chunk(f, "EXIF", &size);
    if (exif)
        f->orientation = exif_orientation(exif, size);
    if (features.has_animation)
        return decode_first_frame(f, out, e);
    return decode_into(f, f->bytes, f->size, *out, e);
}
