#include "nn/graph/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t dtype_size(int type)
{
    switch (type) {
    case DTYPE_BOOL:
    case DTYPE_UINT8:
    case DTYPE_INT8:
        return 1;
    case DTYPE_FLOAT16:
        return 2;
    case DTYPE_FLOAT32:
    case DTYPE_INT32:
        return 4;
    case DTYPE_INT64:
        return 8;
    default:
        return 0;
    }
}

bool dtype_suits_files(int type)
{
    return dtype_size(type) > 0 && type != DTYPE_UINT8;
}

const char *dtype_name(int type)
{
    static const char *const names[] = {
        "undefined", "float32", "uint8",     "int8",       "uint16",   "int16",
        "int32",     "int64",   "string",    "bool",       "float16",  "float64",
        "uint32",    "uint64",  "complex64", "complex128", "bfloat16",
    };
    return type >= 0 && (size_t)type < COUNT_OF(names) ? names[type] : "unknown";
}

int shape_check(const struct shape *shape, struct error *e)
{
    int64_t elements = 1; /* not counting zeros, so that every partial product is bounded too */
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t dim = shape->dim[axis];
        if (dim < 0)
            return fail(e, ERR_BAD_TENSOR, "dimension %d is negative: %" PRId64, axis, dim);
        if (dim > MAX_ELEMENTS || (elements *= MAX(dim, 1)) > MAX_ELEMENTS)
            return fail(e, ERR_TOO_LARGE, "shape %s is past the limit of %" PRId64 " elements",
                        shape_text(shape).text, MAX_ELEMENTS);
    }
    return 0;
}

size_t shape_span(const struct shape *shape, int from, int to)
{
    size_t product = 1;
    for (int axis = from; axis < to; axis++)
        product *= (size_t)shape->dim[axis];
    return product;
}

size_t shape_elements(const struct shape *shape)
{
    return shape_span(shape, 0, shape->rank);
}

bool shape_equal(const struct shape *a, const struct shape *b)
{
    return a->rank == b->rank && memcmp(a->dim, b->dim, (size_t)a->rank * sizeof *a->dim) == 0;
}

struct shape_text shape_text(const struct shape *shape)
{
    struct shape_text out = {"["};
    size_t length = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axis > 0)
            out.text[length++] = ',';
        if (shape->dim[axis] < 0)
            out.text[length++] = '?';
        else
            length += (size_t)snprintf(out.text + length, 21, "%" PRId64, shape->dim[axis]);
    }
    out.text[length] = ']';
    return out;
}

size_t tensor_bytes(const struct tensor *tensor)
{
    return shape_elements(&tensor->shape) * dtype_size(tensor->type);
}

int tensor_alloc(struct tensor *tensor, struct error *e)
{
    if (!dtype_suits_files(tensor->type))
        return fail(e, ERR_UNSUPPORTED_MODEL, "type %s is not supported", dtype_name(tensor->type));
    if (shape_check(&tensor->shape, e) < 0)
        return -1;
    /* calloc checks the product, which can overflow where size_t has 32 bits. */
    tensor->data = calloc(shape_elements(&tensor->shape) + 1, dtype_size(tensor->type));
    return tensor->data ? 0 : fail_no_memory(e);
}

void tensor_free(struct tensor *tensor)
{
    free(tensor->data);
    tensor->data = NULL;
}

int64_t tensor_integer(const struct tensor *tensor, ptrdiff_t index)
{
    if (tensor->type == DTYPE_INT8)
        return (((const uint8_t *)tensor->data)[index] ^ 0x80) - 0x80;
    if (tensor->type == DTYPE_BOOL)
        return ((const uint8_t *)tensor->data)[index] != 0;
    if (tensor->type == DTYPE_INT32)
        return ((const int32_t *)tensor->data)[index];
    return ((const int64_t *)tensor->data)[index];
}

void tensor_set_integer(const struct tensor *tensor, ptrdiff_t index, int64_t value)
{
    if (tensor->type == DTYPE_BOOL)
        ((uint8_t *)tensor->data)[index] = value != 0;
    else if (tensor->type == DTYPE_INT8)
        ((int8_t *)tensor->data)[index] = (int8_t)value;
    else if (tensor->type == DTYPE_INT32)
        ((int32_t *)tensor->data)[index] = (int32_t)value;
    else
        ((int64_t *)tensor->data)[index] = value;
}
