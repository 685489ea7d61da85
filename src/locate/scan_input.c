#include "locate/scan_input.h"

struct scan scan_input(const struct image *picture, const struct model_spec *spec)
{
    struct scan scan = {.pixels = picture->pixels,
                        .row_stride = (ptrdiff_t)picture->stride,
                        .pixel_stride = picture->channels,
                        .height = picture->height,
                        .width = picture->width,
                        .channels = spec_channel_count(spec),
                        .padded_height = (int)round_up(picture->height, SCAN_GRAIN),
                        .padded_width = (int)round_up(picture->width, SCAN_GRAIN)};
    for (int c = 0; c < scan.channels; c++) {
        /* Green stands for the grey of a coloured picture. */
        const int offsets[] = {[CHANNELS_GREY] = 1, [CHANNELS_RGB] = c, [CHANNELS_BGR] = 2 - c};
        scan.channel_offset[c] = picture->channels < 3 ? 0 : offsets[spec->channels];
        scan.scale[c] = 1 / (255 * spec->std[c]);
        scan.shift[c] = -spec->mean[c] / spec->std[c];
    }
    return scan;
}
