#include "nn/onnx/message.h"

#include <stdlib.h>
#include <string.h>

/* Two bytes of input can stand for an empty message of a hundred, so memory is rationed. */
struct budget {
    size_t left;
    bool exceeded;
};

static void *budget_alloc(void *context, size_t size)
{
    struct budget *budget = context;
    budget->exceeded |= size > budget->left;
    if (budget->exceeded)
        return NULL;
    budget->left -= size;
    return malloc(MAX(size, 1));
}

static void budget_free(void *context, void *pointer)
{
    (void)context;
    free(pointer);
}

void *message_unpack(const ProtobufCMessageDescriptor *type, const void *bytes, size_t size,
                     struct error *e)
{
    struct budget budget = {.left = size < SIZE_MAX / 16 ? 8 * size + 32 * MIB : SIZE_MAX};
    ProtobufCAllocator allocator = {budget_alloc, budget_free, &budget};
    void *message = protobuf_c_message_unpack(type, &allocator, size, bytes);
    if (!message)
        error_format(e, ERR_BAD_MODEL, "%s",
                     budget.exceeded ? "it unpacks to far more memory than its size warrants"
                                     : "not an ONNX file, or damaged or cut short");
    return message;
}

void message_free(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}

/* Values may come as lists of numbers, in which a narrower type takes a whole int32. */
static int copy_listed(const Pb__Tensor *message, struct tensor *out, struct error *e)
{
    size_t count = message->n_int32_data;
    const void *listed = message->int32_data;
    if (out->type == DTYPE_FLOAT32) {
        count = message->n_float_data;
        listed = message->float_data;
    } else if (out->type == DTYPE_INT64) {
        count = message->n_int64_data;
        listed = message->int64_data;
    }
    if (count != shape_elements(&out->shape))
        return fail(e, ERR_BAD_MODEL, "%zu values do not fill the shape %s", count,
                    shape_text(&out->shape).text);
    if (tensor_alloc(out, e) < 0)
        return -1;
    if (out->type == DTYPE_FLOAT16)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)out->data)[i] = (uint16_t)message->int32_data[i];
    else if (dtype_size(out->type) == 1)
        for (size_t i = 0; i < count; i++)
            tensor_set_integer(out, (ptrdiff_t)i, message->int32_data[i]);
    else if (count > 0)
        memcpy(out->data, listed, tensor_bytes(out));
    return 0;
}

int message_take_tensor(Pb__Tensor *message, struct tensor *out, struct error *e)
{
    *out = (struct tensor){.type = (enum dtype)message->data_type};
    size_t element = dtype_suits_files(message->data_type) ? dtype_size(message->data_type) : 0;
    if (element == 0)
        return fail(e, ERR_UNSUPPORTED_MODEL, "type %s is not supported",
                    dtype_name(message->data_type));
    if (message->data_location == DATA_IN_ANOTHER_FILE)
        return fail(e, ERR_UNSUPPORTED_MODEL,
                    "its data is in another file, which only a model read from a file can have");
    if (message->n_dims > MAX_RANK)
        return fail(e, ERR_UNSUPPORTED_MODEL, "rank %zu is past the limit of %d", message->n_dims,
                    MAX_RANK);
    for (; (size_t)out->shape.rank < message->n_dims; out->shape.rank++)
        out->shape.dim[out->shape.rank] = message->dims[out->shape.rank];
    if (shape_check(&out->shape, e) < 0)
        return -1;
    if (message->raw_data.len == 0)
        return copy_listed(message, out, e);
    if (message->raw_data.len != (uint64_t)shape_elements(&out->shape) * element)
        return fail(e, ERR_BAD_MODEL, "%zu bytes do not fill the shape %s of %s",
                    message->raw_data.len, shape_text(&out->shape).text, dtype_name(out->type));
    out->data = message->raw_data.data;
    message->raw_data = (ProtobufCBinaryData){0};
    return 0;
}
