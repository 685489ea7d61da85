#include "nn/export/npz.h"

#include <libdeflate.h>
#include <string.h>

#include "nn/graph/npy.h"

enum { ZIP_VERSION = 20, FIRST_OF_1980 = 0x21 };

/* Little-endian; past eight bytes, zeros. */
static void put(struct buffer *out, uint64_t number, size_t bytes)
{
    for (; bytes > 0; bytes--, number >>= 8)
        buffer_append(out, &(uint8_t){(uint8_t)number}, 1);
}

/* What a file's own header and its entry in the directory have in common. */
static void put_description(struct buffer *out, const char *name, const struct buffer *file,
                            uint32_t sum)
{
    put(out, ZIP_VERSION, 2);
    put(out, 0, 6); /* flags, method, time */
    put(out, FIRST_OF_1980, 2);
    put(out, sum, 4);
    put(out, file->size, 4);
    put(out, file->size, 4);
    put(out, strlen(name) + strlen(".npy"), 2);
    put(out, 0, 2); /* extra fields */
}

void npz_add(struct npz *npz, const char *name, const struct tensor *tensor)
{
    struct buffer file = {0};
    npy_write(tensor, &file);
    uint32_t sum = libdeflate_crc32(0, file.data, file.size);

    buffer_puts(&npz->directory, "PK\1\2");
    put(&npz->directory, ZIP_VERSION, 2);
    put_description(&npz->directory, name, &file, sum);
    put(&npz->directory, 0, 10); /* comment, disk, attributes */
    put(&npz->directory, npz->files.size, 4);
    buffer_printf(&npz->directory, "%s.npy", name);

    buffer_puts(&npz->files, "PK\3\4");
    put_description(&npz->files, name, &file, sum);
    buffer_printf(&npz->files, "%s.npy", name);
    if (!file.failed)
        buffer_append(&npz->files, file.data, file.size);
    npz->files.failed |= file.failed;
    npz->count++;
    buffer_free(&file);
}

int npz_finish(struct npz *npz, struct buffer *out, struct error *e)
{
    size_t start = npz->files.size, size = npz->directory.size;
    *out = npz->files;
    out->failed |= npz->directory.failed;
    if (size > 0)
        buffer_append(out, npz->directory.data, size);
    buffer_puts(out, "PK\5\6");
    put(out, 0, 4); /* disks */
    put(out, npz->count, 2);
    put(out, npz->count, 2);
    put(out, size, 4);
    put(out, start, 4);
    put(out, 0, 2); /* comment */
    bool fits = npz->count < UINT16_MAX && out->size < UINT32_MAX;
    buffer_free(&npz->directory);
    *npz = (struct npz){0};
    return fits ? 0 : fail(e, ERR_UNSUPPORTED_MODEL, "the weights are too many for one .npz file");
}
