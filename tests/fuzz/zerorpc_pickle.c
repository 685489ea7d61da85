#include <stdlib.h>

#include "daemon/zerorpc/pickle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image image;
    struct error e;
    if (pickle_read_image(data, size, MIB, &image, &e) < 0)
        return 0;
    if ((size_t)image.width * image.height * image.channels > size)
        abort(); /* pixels that the pickle cannot have held */
    image_free(&image);
    return 0;
}
