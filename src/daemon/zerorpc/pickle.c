/* A pickle is a program, and this is no interpreter for it: it matches the one sequence of
 * opcodes that numpy writes, from 1.16 to 2.x, which stands for
 *
 *     array = _reconstruct(ndarray, (0,), b"b")
 *     array.__setstate__((1, shape, dtype("u1"), is_fortran, pixels))
 *
 * Protocol 2 has no type for bytes, so each bytes object is written encode(TEXT, "latin1"). */
#include "daemon/zerorpc/pickle.h"

#include <string.h>

#include "base/cursor.h"
#include "nn/graph/tensor.h"

enum opcode {
    MARK = '(',
    EMPTY_TUPLE = ')',
    STOP = '.',
    BININT = 'J',
    BININT1 = 'K',
    BININT2 = 'M',
    NONE = 'N',
    REDUCE = 'R',
    BINUNICODE = 'X',
    BUILD = 'b',
    GLOBAL = 'c',
    BINGET = 'h',
    BINPUT = 'q',
    TUPLE = 't',
    PROTO = 0x80,
    TUPLE1 = 0x85,
    TUPLE2,
    TUPLE3,
    NEWTRUE,
    NEWFALSE,
};

enum { MEMO_SIZE = 256 };

/* A global or a string as it stands in the pickle, or a bytes object as the string it is made of.
 */
struct object {
    enum { NOTHING, A_GLOBAL, A_STRING, SOME_BYTES } kind;
    const uint8_t *text;
    size_t size;
};

/* After a mismatch nothing matches any more, so one check at the end is enough. */
struct unpickler {
    struct cursor in;
    struct object memo[MEMO_SIZE]; /* a repeated object is written as its index here */
};

struct array {
    struct shape shape;
    struct object dtype, pixels;
    bool fortran;
};

static void require(struct unpickler *r, bool condition)
{
    r->in.overrun |= !condition;
}

static bool next_is(const struct unpickler *r, enum opcode opcode)
{
    return !r->in.overrun && r->in.left > 0 && r->in.at[0] == opcode;
}

static bool take(struct unpickler *r, enum opcode opcode)
{
    return next_is(r, opcode) && cursor_take(&r->in, 1);
}

static struct object remember(struct unpickler *r, struct object object)
{
    if (take(r, BINPUT))
        r->memo[cursor_little_endian(&r->in, 1)] = object;
    return object;
}

static bool recall(struct unpickler *r, unsigned kind, struct object *out)
{
    if (!next_is(r, BINGET) || r->in.left < 2 || r->memo[r->in.at[1]].kind != kind)
        return false;
    *out = r->memo[r->in.at[1]];
    return cursor_take(&r->in, 2);
}

static void expect(struct unpickler *r, enum opcode opcode)
{
    require(r, take(r, opcode));
    remember(r, (struct object){NOTHING, NULL, 0});
}

static bool equals(struct object object, const char *text)
{
    return object.text && object.size == strlen(text) &&
           memcmp(object.text, text, object.size) == 0;
}

static int64_t read_integer(struct unpickler *r)
{
    if (take(r, BININT1))
        return (int64_t)cursor_little_endian(&r->in, 1);
    if (take(r, BININT2))
        return (int64_t)cursor_little_endian(&r->in, 2);
    require(r, take(r, BININT));
    return (int32_t)cursor_little_endian(&r->in, 4);
}

/* numpy 1.16 writes some as integers. */
static bool read_boolean(struct unpickler *r)
{
    if (take(r, NEWTRUE))
        return true;
    return !take(r, NEWFALSE) && read_integer(r) != 0;
}

static struct object read_string(struct unpickler *r)
{
    struct object string = {A_STRING, NULL, 0};
    if (recall(r, A_STRING, &string))
        return string;
    require(r, take(r, BINUNICODE));
    string.size = cursor_little_endian(&r->in, 4);
    string.text = cursor_take(&r->in, string.size);
    return remember(r, string);
}

/* Its text is "module\nname\n". */
static struct object read_global(struct unpickler *r)
{
    struct object global = {A_GLOBAL, NULL, 0};
    if (recall(r, A_GLOBAL, &global))
        return global;
    require(r, take(r, GLOBAL));
    for (int lines = 0; lines < 2 && global.size < r->in.left; global.size++)
        lines += r->in.at[global.size] == '\n';
    global.text = cursor_take(&r->in, global.size);
    return remember(r, global);
}

static struct object read_bytes(struct unpickler *r)
{
    struct object bytes = {0};
    if (recall(r, SOME_BYTES, &bytes))
        return bytes;
    struct object function = read_global(r);
    if (equals(function, "__builtin__\nbytes\n")) {
        expect(r, EMPTY_TUPLE);
    } else {
        require(r, equals(function, "_codecs\nencode\n"));
        bytes = read_string(r);
        require(r, equals(read_string(r), "latin1"));
        expect(r, TUPLE2);
    }
    require(r, take(r, REDUCE));
    bytes.kind = SOME_BYTES;
    return remember(r, bytes);
}

static void read_shape(struct unpickler *r, struct shape *shape)
{
    bool marked = take(r, MARK);
    while (shape->rank < MAX_RANK &&
           (next_is(r, BININT1) || next_is(r, BININT2) || next_is(r, BININT))) {
        shape->dim[shape->rank] = read_integer(r);
        require(r, shape->dim[shape->rank++] >= 0);
    }
    require(r, marked || shape->rank <= 3);
    expect(r, marked ? TUPLE : shape->rank == 0 ? EMPTY_TUPLE : TUPLE1 + shape->rank - 1);
}

static void read_empty_array(struct unpickler *r)
{
    require(r, take(r, PROTO) && cursor_little_endian(&r->in, 1) == 2);
    struct object function = read_global(r);
    require(r, equals(function, "numpy.core.multiarray\n_reconstruct\n") ||
                   equals(function, "numpy._core.multiarray\n_reconstruct\n"));
    require(r, equals(read_global(r), "numpy\nndarray\n"));
    require(r, read_integer(r) == 0);
    expect(r, TUPLE1);
    require(r, equals(read_bytes(r), "b"));
    expect(r, TUPLE3);
    expect(r, REDUCE);
}

/* The state of a plain type: (3, byte order, None, None, None, -1, -1, 0). */
static void read_dtype(struct unpickler *r, struct object *name)
{
    require(r, equals(read_global(r), "numpy\ndtype\n"));
    *name = read_string(r);
    require(r, !read_boolean(r));
    require(r, read_boolean(r));
    expect(r, TUPLE3);
    expect(r, REDUCE);
    expect(r, MARK);
    require(r, read_integer(r) == 3);
    require(r, equals(read_string(r), "|"));
    for (int i = 0; i < 3; i++)
        expect(r, NONE);
    for (int i = 0; i < 2; i++)
        require(r, read_integer(r) == -1);
    require(r, read_integer(r) == 0);
    expect(r, TUPLE);
    expect(r, BUILD);
}

static int read_array(const void *bytes, size_t size, struct array *array, struct error *e)
{
    struct unpickler r = {.in = {.at = bytes, .left = size}};
    read_empty_array(&r);
    expect(&r, MARK);
    require(&r, read_integer(&r) == 1);
    read_shape(&r, &array->shape);
    read_dtype(&r, &array->dtype);
    if (array->dtype.text && !equals(array->dtype, "u1"))
        return fail(e, ERR_UNSUPPORTED_IMAGE,
                    "the array's type is '%.*s'; convert it with astype(numpy.uint8)",
                    (int)MIN(array->dtype.size, 16), (const char *)array->dtype.text);
    array->fortran = read_boolean(&r);
    array->pixels = read_bytes(&r);
    expect(&r, TUPLE);
    expect(&r, BUILD);
    require(&r, take(&r, STOP) && r.in.left == 0);
    if (r.in.overrun)
        return fail(e, ERR_BAD_IMAGE,
                    "not a pickled numpy array; send what dumps() gives for an array of uint8");
    return 0;
}

/* The next character of Latin-1 text in UTF-8, or -1. */
static int next_sample(const uint8_t **at, const uint8_t *end)
{
    if (*at == end)
        return -1;
    int lead = *(*at)++;
    if (lead < 0x80)
        return lead;
    if ((lead & 0xFE) != 0xC2 || *at == end || (**at & 0xC0) != 0x80)
        return -1;
    return (lead & 3) << 6 | (*(*at)++ & 0x3F);
}

/* The last axis of the array varies fastest, or in Fortran order the first. */
static bool copy_pixels(const struct array *array, struct image *image)
{
    const struct array_axis {
        size_t count, step;
    } rows = {image->height, image->stride}, columns = {image->width, image->channels},
      channels = {image->channels, 1};
    const struct array_axis outer = array->fortran ? channels : rows;
    const struct array_axis inner = array->fortran ? rows : channels;
    const uint8_t *at = array->pixels.text, *end = at + array->pixels.size;
    for (size_t i = 0; i < outer.count; i++) {
        for (size_t x = 0; x < columns.count; x++) {
            for (size_t k = 0; k < inner.count; k++) {
                int sample = next_sample(&at, end);
                if (sample < 0)
                    return false;
                image->pixels[i * outer.step + x * columns.step + k * inner.step] = sample;
            }
        }
    }
    return at == end;
}

static int fail_pixels(const struct array *array, struct error *e)
{
    return fail(e, ERR_BAD_IMAGE, "the array's data is damaged, or does not fit its shape %s",
                shape_text(&array->shape).text);
}

int pickle_read_image(const void *bytes, size_t size, size_t max_pixels, struct image *out,
                      struct error *e)
{
    struct array array = {0};
    *out = (struct image){0};
    if (read_array(bytes, size, &array, e) < 0)
        return -1;
    int64_t height = array.shape.dim[0], width = array.shape.dim[1];
    int64_t channels = array.shape.rank == 2 ? 1 : array.shape.rank == 3 ? array.shape.dim[2] : 0;
    if (channels != 1 && channels != 3 && channels != 4)
        return fail(e, ERR_UNSUPPORTED_IMAGE,
                    "the array has shape %s; an image is [H,W], or [H,W,C] with C 1, 3 or 4",
                    shape_text(&array.shape).text);
    if (width == 0 || height == 0)
        return array.pixels.size == 0 ? 0 : fail_pixels(&array, e);
    if (image_check_size(width, height, max_pixels, e) < 0)
        return -1;
    if ((uint64_t)(width * height * channels) > array.pixels.size)
        return fail_pixels(&array, e);
    if (image_new(out, (int)width, (int)height, (int)channels, e) < 0)
        return -1;
    if (copy_pixels(&array, out))
        return 0;
    image_free(out);
    return fail_pixels(&array, e);
}
