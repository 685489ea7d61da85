#include "library/strided.h"

static const struct sample_order {
    int count;
    int source[4]; /* of red, green, blue and alpha */
} orders[] = {
    [CNOCRD_GREY] = {1, {0}},          [CNOCRD_RGB] = {3, {0, 1, 2}},
    [CNOCRD_RGBA] = {4, {0, 1, 2, 3}}, [CNOCRD_BGR] = {3, {2, 1, 0}},
    [CNOCRD_BGRA] = {4, {2, 1, 0, 3}},
};

/* Sample c of the image at (x, y) is pixels[y * row + x * pixel + offset[c]]. */
struct sample_steps {
    const uint8_t *pixels;
    ptrdiff_t row, pixel, offset[4];
};

static struct sample_steps steps_of(const struct strided *from, const struct sample_order *order)
{
    const ptrdiff_t packed[] = {(ptrdiff_t)from->width * order->count, order->count, 1};
    const ptrdiff_t *strides = from->strides ? from->strides : packed;
    struct sample_steps steps = {.pixels = from->pixels, .row = strides[0], .pixel = strides[1]};
    for (int c = 0; c < order->count; c++)
        steps.offset[c] = order->source[c] * strides[2];
    return steps;
}

static bool can_view(const struct sample_steps *steps, int width, int channels)
{
    for (int c = 0; c < channels; c++)
        if (steps->offset[c] != c)
            return false;
    return steps->pixel == channels && steps->row >= (ptrdiff_t)width * channels;
}

/* With a constant `channels`, the inner loop is unrolled. */
static inline void gather(struct sample_steps steps, int channels, struct box box,
                          const struct image *to)
{
    for (int y = box.y1; y < box.y2; y++) {
        const uint8_t *row = steps.pixels + y * steps.row;
        uint8_t *sample = image_row(to, y) + (size_t)box.x1 * channels;
        for (int x = box.x1; x < box.x2; x++)
#pragma GCC unroll 4
            for (int c = 0; c < channels; c++)
                *sample++ = row[x * steps.pixel + steps.offset[c]];
    }
}

static int copy(const struct sample_steps *steps, const struct box *wanted, struct image *out,
                struct error *e)
{
    if (image_new(out, out->width, out->height, out->channels, e) < 0)
        return -1;
    const struct box box = wanted ? box_intersection(*wanted, image_box(out)) : image_box(out);
    if (box_is_empty(box))
        return 0;
    if (out->channels == 1)
        gather(*steps, 1, box, out);
    else if (out->channels == 3)
        gather(*steps, 3, box, out);
    else
        gather(*steps, 4, box, out);
    return 0;
}

int strided_open(const struct strided *from, const struct box *wanted, size_t max_pixels,
                 struct image *out, struct error *e)
{
    if ((size_t)from->channels >= COUNT_OF(orders))
        return fail(e, ERR_BAD_IMAGE, "%d is not one of enum cnocrd_channels", (int)from->channels);
    if (image_check_size((int64_t)from->width, (int64_t)from->height, max_pixels, e) < 0)
        return -1;
    if (!from->pixels)
        return fail(e, ERR_BAD_IMAGE, "the pixels are NULL");
    const struct sample_order *order = &orders[from->channels];
    const struct sample_steps steps = steps_of(from, order);
    *out = (struct image){.pixels = (uint8_t *)from->pixels,
                          .width = (int)from->width,
                          .height = (int)from->height,
                          .channels = order->count,
                          .stride = (size_t)steps.row};
    if (!can_view(&steps, out->width, out->channels) && copy(&steps, wanted, out, e) < 0)
        return -1;
    out->padded = out->channels == 4;
    return 0;
}
