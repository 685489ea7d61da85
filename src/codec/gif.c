/* GIF: stb_image decodes the first frame, once we have seen that all of it is there. */
#include "codec/formats.h"

enum { HEADER_BYTES = 13, DESCRIPTOR_BYTES = 10, EXTENSION = '!', FRAME = ',' };

static size_t palette_bytes(uint8_t flags)
{
    return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

/* The offset after a chain of blocks: past the end of the file if the chain is cut off. */
static size_t skip_blocks(const struct image_file *f, size_t at)
{
    while (at < f->size && f->bytes[at])
        at += 1 + f->bytes[at];
    return at + 1;
}

int decode_gif(struct image_file *f, struct image *out, struct error *e)
{
    const uint8_t *bytes = f->bytes;
    if (f->size < HEADER_BYTES)
        return fail_cut_off(e, f);
    if (image_check_size(little_endian(bytes + 6, 2), little_endian(bytes + 8, 2), f->max_pixels,
                         e) < 0)
        return -1;
    size_t at = HEADER_BYTES + palette_bytes(bytes[10]);
    while (at < f->size && bytes[at] == EXTENSION)
        at = skip_blocks(f, at + 2);
    if (at < f->size && bytes[at] != FRAME)
        return fail_damaged(e, f, "no frame");
    if (at + DESCRIPTOR_BYTES > f->size)
        return fail_cut_off(e, f);
    at += DESCRIPTOR_BYTES + palette_bytes(bytes[at + DESCRIPTOR_BYTES - 1]);
    if (skip_blocks(f, at + 1) > f->size) /* the blocks follow a byte with the code size */
        return fail_cut_off(e, f);
    return decode_with_stb(f, out, e);
}
