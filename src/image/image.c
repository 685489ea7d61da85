#include "image/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int image_new(struct image *image, int width, int height, int channels, struct error *e)
{
    size_t stride = (size_t)width * channels;
    uint8_t *pixels = malloc(MAX(stride * height, 1));
    *image = (struct image){0};
    if (!pixels)
        return fail_no_memory(e);
    *image = (struct image){.pixels = pixels,
                            .width = width,
                            .height = height,
                            .channels = channels,
                            .stride = stride,
                            .memory = pixels};
    return 0;
}

void image_free(struct image *image)
{
    free(image->memory);
    *image = (struct image){0};
}

struct image image_view(const struct image *image, struct box box)
{
    struct image view = *image;
    view.pixels = image_row(image, box.y1) + (size_t)box.x1 * image->channels;
    view.width = box_width(box);
    view.height = box_height(box);
    view.memory = NULL;
    return view;
}

void image_fill(const struct image *image, uint8_t value)
{
    for (int y = 0; y < image->height; y++)
        memset(image_row(image, y), value, (size_t)image->width * image->channels);
}

void image_invert(const struct image *image)
{
    const size_t size = (size_t)image->width * image->channels;
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = image_row(image, y);
        for (size_t i = 0; i < size; i++)
            row[i] ^= 255;
    }
}

void image_copy(const struct image *to, const struct image *from)
{
    for (int y = 0; y < to->height; y++)
        memcpy(image_row(to, y), image_row(from, y), (size_t)to->width * to->channels);
}

int image_check_size(int64_t width, int64_t height, size_t max_pixels, struct error *e)
{
    if (width <= 0 || height <= 0)
        return fail(e, ERR_BAD_IMAGE, "an image of %" PRId64 "x%" PRId64 " has no pixels", width,
                    height);
    if ((uint64_t)width > max_pixels / (uint64_t)height)
        return fail(e, ERR_TOO_LARGE,
                    "%" PRId64 "x%" PRId64 " is over the limit of %zu pixels or %g megapixels "
                    "(max_pixels); crop the image or scale it down",
                    width, height, max_pixels, (double)max_pixels / 1e6);
    if (MAX(width, height) > IMAGE_MAX_SIDE)
        return fail(e, ERR_TOO_LARGE,
                    "%" PRId64 "x%" PRId64 " is over the limit of %d pixels a side; crop the image",
                    width, height, IMAGE_MAX_SIDE);
    return 0;
}
