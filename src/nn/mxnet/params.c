/* The format, all little-endian:
 *   file   u64 LIST_MAGIC, u64 unused, u64 count, the arrays, u64 count, the names
 *   array  u32 version, i32 storage (from version 2), u32 rank, i64 dimensions,
 *          i32 device type, i32 device number, i32 element type, the elements
 *   name   u64 length, the bytes */
#include "nn/mxnet/params.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/cursor.h"
#include "base/utf8.h"

#define LIST_MAGIC 0x112U
#define ARRAY_V1 0xF993FAC8U
#define ARRAY_V3 0xF993FACAU

enum { MAX_ARRAYS = 16384, STORAGE_DENSE = 0, ELEMENT_FLOAT32 = 0, DEVICE_BYTES = 8 };

static int fail_cut_short(struct error *e)
{
    return fail(e, ERR_BAD_MODEL, "the file is cut short; copy or download it again");
}

static int read_shape(struct cursor *in, struct shape *shape, struct error *e)
{
    uint64_t rank = cursor_little_endian(in, 4);
    if (in->overrun)
        return fail_cut_short(e);
    if (rank < 1 || rank > MAX_RANK)
        return fail(e, ERR_UNSUPPORTED_MODEL, "rank %" PRIu64 ", need 1 to %d", rank, MAX_RANK);
    shape->rank = (int)rank;
    for (int axis = 0; axis < shape->rank; axis++)
        shape->dim[axis] = (int64_t)cursor_little_endian(in, 8);
    if (in->overrun)
        return fail_cut_short(e);
    if (shape_check(shape, e) < 0 || shape_elements(shape) == 0)
        return fail(e, ERR_BAD_MODEL, "impossible shape %s", shape_text(shape).text);
    return 0;
}

static int read_array(struct cursor *in, struct pool *pool, struct tensor *out, struct error *e)
{
    uint64_t version = cursor_little_endian(in, 4);
    if (in->overrun)
        return fail_cut_short(e);
    if (version < ARRAY_V1 || version > ARRAY_V3)
        return fail(e, ERR_BAD_MODEL, "unknown format %#" PRIx64, version);
    if (version != ARRAY_V1 && cursor_little_endian(in, 4) != STORAGE_DENSE)
        return fail(e, ERR_UNSUPPORTED_MODEL, "it is sparse; save it as a dense array");
    if (read_shape(in, &out->shape, e) < 0)
        return -1;
    cursor_take(in, DEVICE_BYTES);
    if (cursor_little_endian(in, 4) != ELEMENT_FLOAT32)
        return fail(e, ERR_UNSUPPORTED_MODEL, "it is not float32; cast it before saving");
    out->type = DTYPE_FLOAT32;
    const uint8_t *elements = cursor_take(in, (uint64_t)shape_elements(&out->shape) * 4);
    if (!elements)
        return fail_cut_short(e);
    out->data = pool_copy(pool, elements, tensor_bytes(out));
    return out->data ? 0 : fail_no_memory(e);
}

static int read_name(struct cursor *in, struct pool *pool, const char **out, struct error *e)
{
    uint64_t length = cursor_little_endian(in, 8);
    const char *text = (const char *)cursor_take(in, length);
    if (!text)
        return fail_cut_short(e);
    if (!utf8_is_text(text, length))
        return fail(e, ERR_BAD_MODEL, "the name of an array is not text");
    size_t prefix =
        length >= 4 && (memcmp(text, "arg:", 4) == 0 || memcmp(text, "aux:", 4) == 0) ? 4 : 0;
    *out = pool_strndup(pool, text + prefix, length - prefix);
    return *out ? 0 : fail_no_memory(e);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct param *)a)->name, ((const struct param *)b)->name);
}

static int read_names(struct cursor *in, struct params *params, struct error *e)
{
    uint64_t count = cursor_little_endian(in, 8);
    if (in->overrun)
        return fail_cut_short(e);
    if (count != params->count)
        return fail(e, ERR_BAD_MODEL, "%" PRIu64 " names for %zu arrays", count, params->count);
    for (size_t i = 0; i < count; i++)
        if (read_name(in, &params->pool, &params->items[i].name, e) < 0)
            return -1;
    qsort(params->items, count, sizeof *params->items, compare_names);
    for (size_t i = 1; i < count; i++)
        if (compare_names(&params->items[i - 1], &params->items[i]) == 0)
            return fail(e, ERR_BAD_MODEL, "two arrays are named '%s'", params->items[i].name);
    return 0;
}

int params_read(const void *bytes, size_t size, struct params *out, struct error *e)
{
    struct cursor in = {.at = bytes, .left = size};
    *out = (struct params){.bytes = size};
    if (cursor_little_endian(&in, 8) != LIST_MAGIC)
        return fail(e, ERR_BAD_MODEL, "not a file of MXNet parameters");
    cursor_take(&in, 8);
    uint64_t count = cursor_little_endian(&in, 8);
    if (count > MAX_ARRAYS)
        return fail(e, ERR_BAD_MODEL, "%" PRIu64 " arrays; the limit is %d", count, MAX_ARRAYS);
    out->items = pool_alloc(&out->pool, count, sizeof *out->items);
    if (!out->items)
        return fail_no_memory(e);
    out->count = count;
    for (size_t i = 0; i < count; i++)
        if (read_array(&in, &out->pool, &out->items[i].tensor, e) < 0)
            return fail_in(e, "array %zu of %zu", i + 1, out->count);
    return read_names(&in, out, e);
}

void params_free(struct params *params)
{
    pool_free(&params->pool);
    *params = (struct params){0};
}

const struct tensor *params_find(const struct params *params, const char *name)
{
    const struct param key = {.name = name};
    const struct param *found =
        bsearch(&key, params->items, params->count, sizeof key, compare_names);
    return found ? &found->tensor : NULL;
}
