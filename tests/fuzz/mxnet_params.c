#include <stdlib.h>

#include "nn/mxnet/params.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct params params;
    struct error e;
    if (params_read(data, size, &params, &e) == 0)
        for (size_t i = 0; i < params.count; i++)
            if (params_find(&params, params.items[i].name) != &params.items[i].tensor)
                abort();
    params_free(&params);
    return 0;
}
