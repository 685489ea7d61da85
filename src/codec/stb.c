/* The general decoder. It is compiled from its header because Debian's library takes neither an
 * allocator nor a list of formats, and its PNM reader is not safe. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "codec/formats.h"

#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MAX_DIMENSIONS IMAGE_MAX_SIDE
#define STBI_ASSERT(condition) ((void)0)
/* Zeroed, so that no damaged file can show what the heap held before. */
#define STBI_MALLOC(size) calloc(1, size)
#define STBI_REALLOC realloc
#define STBI_FREE free
#ifndef __clang_analyzer__ /* its findings in there are not ours to mend */
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>

int decode_with_stb(const struct image_file *f, struct image *out, struct error *e)
{
    if (f->size > INT_MAX)
        return fail(e, ERR_TOO_LARGE, "the %s file is over the limit of 2 GiB", f->format);
    int width, height, channels;
    uint8_t *pixels = stbi_load_from_memory(f->bytes, (int)f->size, &width, &height, &channels, 0);
    if (!pixels) {
        const char *why = stbi_failure_reason();
        if (why && strcmp(why, "outofmem") == 0)
            return fail_no_memory(e);
        return fail_damaged(e, f, why && *why ? why : "it cannot be decoded");
    }
    *out = (struct image){.pixels = pixels,
                          .width = width,
                          .height = height,
                          .channels = channels,
                          .stride = (size_t)width * channels,
                          .memory = pixels};
    return 0;
}
