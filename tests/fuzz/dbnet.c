/* Any map of a DBNet gives runs that can be cut out of its picture. */
#include <stdlib.h>

#include "crop/warp.h"
#include "locate/dbnet_boxes.h"
#include "locate/dbnet_scale.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The bytes are a width, a scale, and then rows of pixels. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int width = size > 2 ? data[0] % 64 + 1 : 0;
    if (width == 0 || size - 2 < (size_t)width)
        return 0;
    const struct image picture = {.pixels = (uint8_t *)data + 2,
                                  .width = width,
                                  .height = (int)MIN((size - 2) / width, 64),
                                  .channels = 1,
                                  .stride = width};
    const int eighths = data[1] % 16 + 1;
    const struct box whole = {0, 0, (width * eighths + 7) / 8, (picture.height * eighths + 7) / 8};
    struct runs runs = {.max_lines = 20};
    struct image map, cut;
    struct error e;
    if (dbnet_scale(&picture, whole.x2, whole.y2, whole, &map, &e) < 0)
        abort();
    if (dbnet_boxes(&map, picture.width, picture.height, &runs, &e) < 0 && e.cause != ERR_TOO_LARGE)
        abort();
    for (size_t i = 0; i < runs.count; i++) {
        if (!boxes_meet(run_bounds(&runs.items[i]), image_box(&picture)) ||
            warp_run(&picture, &runs.items[i], &cut, &e) < 0)
            abort();
        image_free(&cut);
    }
    runs_free(&runs);
    image_free(&map);
    return 0;
}
