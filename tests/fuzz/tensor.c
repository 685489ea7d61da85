/* The input files of `cnocrd run`. Whatever is read must survive being written and read again. */
#include <stdlib.h>
#include <string.h>

#include "nn/graph/npy.h"
#include "nn/onnx/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error e;
    struct tensor tensor, again;
    if ((npy_is(data, size) ? npy_read : onnx_read_tensor)(data, size, &tensor, &e) < 0)
        return 0;
    struct buffer file = {0};
    npy_write(&tensor, &file);
    if (npy_read(file.data, file.size, &again, &e) < 0 || again.type != tensor.type ||
        !shape_equal(&again.shape, &tensor.shape) ||
        memcmp(again.data, tensor.data, tensor_bytes(&tensor)) != 0)
        abort();
    buffer_free(&file);
    tensor_free(&again);
    tensor_free(&tensor);
    return 0;
}
