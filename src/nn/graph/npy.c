#include "nn/graph/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, HEADER_ALIGNMENT = 64, MAX_HEADER_BYTES = 4096 };

static const struct {
    enum dtype type;
    char code[3];
} types[] = {{DTYPE_FLOAT32, "f4"}, {DTYPE_FLOAT16, "f2"}, {DTYPE_INT32, "i4"},
             {DTYPE_INT64, "i8"},   {DTYPE_INT8, "i1"},    {DTYPE_BOOL, "b1"}};

struct format {
    bool big_endian, fortran_order;
};

bool npy_is(const void *bytes, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(bytes, magic, MAGIC_BYTES) == 0;
}

/* The header is a Python dict; this is the text after one of its keys. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static int parse_shape(const char *text, struct shape *shape, struct error *e)
{
    if (*text != '(')
        return fail(e, ERR_BAD_TENSOR, "the .npy header has no shape");
    for (text += 1 + strspn(text + 1, " "); *text != ')'; text += strspn(text, "L, ")) {
        if (!isdigit((unsigned char)*text))
            return fail(e, ERR_BAD_TENSOR, "the .npy header's shape is damaged");
        if (shape->rank == MAX_RANK)
            return fail(e, ERR_TOO_LARGE, "more than the limit of %d dimensions", MAX_RANK);
        char *end;
        shape->dim[shape->rank++] = strtoll(text, &end, 10);
        text = end;
    }
    return shape_check(shape, e);
}

static int parse_header(const char *header, struct tensor *out, struct format *format,
                        struct error *e)
{
    const char *type = value_of(header, "descr"), *order = value_of(header, "fortran_order");
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (*type && strchr("<>=|", *type) && strncmp(type + 1, types[i].code, 2) == 0)
            out->type = types[i].type;
    if (out->type == DTYPE_NONE)
        return fail(e, ERR_BAD_TENSOR,
                    "the type '%.*s' is not supported; save it as float32, int32 or int64",
                    (int)strcspn(type, "'\""), type);
    if (*order != 'T' && *order != 'F')
        return fail(e, ERR_BAD_TENSOR, "the .npy header has no fortran_order");
    *format = (struct format){.big_endian = *type == '>', .fortran_order = *order == 'T'};
    return parse_shape(value_of(header, "shape"), &out->shape, e);
}

static size_t fortran_index(const struct shape *shape, size_t index)
{
    size_t reversed = 0;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        reversed = reversed * shape->dim[axis] + index % shape->dim[axis];
        index /= shape->dim[axis];
    }
    return reversed;
}

static void copy_elements(const struct tensor *out, const uint8_t *from, struct format format)
{
    size_t size = dtype_size(out->type), count = shape_elements(&out->shape);
    uint8_t *to = out->data;
    for (size_t i = 0; i < count; i++) {
        size_t source = format.fortran_order ? fortran_index(&out->shape, i) : i;
        for (size_t byte = 0; byte < size; byte++)
            *to++ = from[source * size + (format.big_endian ? size - 1 - byte : byte)];
    }
}

int npy_read(const void *bytes, size_t size, struct tensor *out, struct error *e)
{
    const uint8_t *file = bytes;
    *out = (struct tensor){0};
    if (!npy_is(bytes, size) || size < MAGIC_BYTES + 6)
        return fail(e, ERR_BAD_TENSOR, "not a .npy file");
    size_t length_bytes = file[MAGIC_BYTES] == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + length_bytes;
    uint32_t length = 0;
    memcpy(&length, file + MAGIC_BYTES + 2, length_bytes);
    if (length > size - start || length >= MAX_HEADER_BYTES)
        return fail(e, ERR_BAD_TENSOR, "the .npy header is damaged or cut short");
    char header[MAX_HEADER_BYTES] = {0};
    memcpy(header, file + start, length);
    start += length;

    struct format format;
    if (parse_header(header, out, &format, e) < 0)
        return -1;
    if (size - start != (uint64_t)shape_elements(&out->shape) * dtype_size(out->type))
        return fail(e, ERR_BAD_TENSOR, "%zu bytes do not fill the shape %s of %s", size - start,
                    shape_text(&out->shape).text, dtype_name(out->type));
    if (tensor_alloc(out, e) < 0)
        return -1;
    copy_elements(out, file + start, format);
    return 0;
}

void npy_write(const struct tensor *tensor, struct buffer *out)
{
    size_t type = 0;
    while (types[type].type != tensor->type)
        type++;
    struct buffer header = {0};
    buffer_printf(&header, "{'descr': '<%s', 'fortran_order': False, 'shape': (", types[type].code);
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        buffer_printf(&header, "%" PRId64 ", ", tensor->shape.dim[axis]);
    buffer_puts(&header, ")}");
    size_t unpadded = MAGIC_BYTES + 4 + header.size + 1;
    buffer_printf(&header, "%*s\n", (int)(round_up(unpadded, HEADER_ALIGNMENT) - unpadded), "");

    buffer_puts(out, magic);
    buffer_append(out, (uint8_t[]){1, 0, header.size & 0xFF, header.size >> 8}, 4);
    buffer_append(out, header.data, header.size);
    buffer_append(out, tensor->data, tensor_bytes(tensor));
    out->failed |= header.failed;
    buffer_free(&header);
}
