#include "daemon/zerorpc/event.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/cursor.h"

/* An object takes 24 times the memory of its smallest encoding. */
enum { MAX_OBJECTS = 70000, MAX_ID_BYTES = 256, PROTOCOL_VERSION = 3, ARRAY_OF_THREE = 0x93 };

/* Skips the part of an object that is not other objects, and returns how many of those it has. */
static uint64_t skip_head(struct cursor *in)
{
    /* For the types from 0xC0 on: the size of a length field, and of what else follows. */
    static const struct {
        uint8_t length, fixed;
    } types[] = {
        {0, 0},  {0, 0}, {0, 0}, {0, 0}, {1, 0}, {2, 0}, {4, 0}, {1, 1}, /* nil, bool, bin, ext */
        {2, 1},  {4, 1}, {0, 4}, {0, 8}, {0, 1}, {0, 2}, {0, 4}, {0, 8}, /* ext, float, uint */
        {0, 1},  {0, 2}, {0, 4}, {0, 8}, {0, 2}, {0, 3}, {0, 5}, {0, 9}, /* int, fixext */
        {0, 17}, {1, 0}, {2, 0}, {4, 0}, {2, 0}, {4, 0}, {2, 0}, {4, 0}, /* str, array, map */
    };
    uint64_t type = cursor_big_endian(in, 1);
    if (type < 0x80 || type >= 0xE0) /* a small integer */
        return 0;
    if (type < 0xA0) /* a short map or array */
        return (type & 15) * (type < 0x90 ? 2 : 1);
    if (type < 0xC0) { /* a short str */
        cursor_take(in, type & 31);
        return 0;
    }
    uint64_t length = cursor_big_endian(in, types[type - 0xC0].length);
    if (type >= 0xDC) /* an array or map */
        return length * (type >= 0xDE ? 2 : 1);
    cursor_take(in, length + types[type - 0xC0].fixed);
    return 0;
}

/* msgpack-c allocates for the count that an array claims, so the objects are counted first. */
static int read_object(struct cursor *in, msgpack_zone *zone, msgpack_object *out, struct error *e)
{
    const char *start = (const char *)in->at;
    uint64_t announced = 1;
    for (uint64_t seen = 0; seen < announced && !in->overrun; seen++) {
        announced += skip_head(in);
        if (announced > MAX_OBJECTS)
            return fail(e, ERR_TOO_LARGE, "the message has more than %d objects", MAX_OBJECTS);
    }
    size_t size = (size_t)((const char *)in->at - start);
    if (in->overrun || msgpack_unpack(start, size, NULL, zone, out) != MSGPACK_UNPACK_SUCCESS)
        return fail(e, ERR_BAD_REQUEST, "the message is not msgpack, or is cut short");
    return 0;
}

bool event_text_is(msgpack_object object, const char *text)
{
    return object.type == MSGPACK_OBJECT_STR && object.via.str.size == strlen(text) &&
           memcmp(object.via.str.ptr, text, object.via.str.size) == 0;
}

static bool is_id(msgpack_object object)
{
    return object.type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
           (object.type == MSGPACK_OBJECT_STR && object.via.str.size <= MAX_ID_BYTES) ||
           (object.type == MSGPACK_OBJECT_BIN && object.via.bin.size <= MAX_ID_BYTES);
}

static int read_header(msgpack_object header, struct event *out, struct error *e)
{
    bool is_response = false;
    for (size_t i = 0; header.type == MSGPACK_OBJECT_MAP && i < header.via.map.size; i++) {
        const msgpack_object_kv *field = &header.via.map.ptr[i];
        if (event_text_is(field->key, "message_id"))
            out->id = field->val;
        is_response |= event_text_is(field->key, "response_to");
    }
    if (!is_id(out->id))
        return fail(e, ERR_BAD_REQUEST, "the message has no header with a message_id");
    out->is_call = !is_response;
    return 0;
}

int event_read(const void *bytes, size_t size, struct event *out, struct error *e)
{
    struct cursor in = {.at = bytes, .left = size};
    msgpack_object header, arguments;
    *out = (struct event){.zone = msgpack_zone_new(1024)};
    if (!out->zone)
        return fail_no_memory(e);
    if (cursor_big_endian(&in, 1) != ARRAY_OF_THREE)
        return fail(e, ERR_BAD_REQUEST, "the message is not [header, method, arguments]");
    /* One at a time, so that a fault in the arguments can still be answered. */
    if (read_object(&in, out->zone, &header, e) < 0 || read_header(header, out, e) < 0)
        return -1;
    if (!out->is_call)
        return 0;
    if (read_object(&in, out->zone, &out->name, e) < 0 ||
        read_object(&in, out->zone, &arguments, e) < 0)
        return -1;
    if (out->name.type != MSGPACK_OBJECT_STR || arguments.type != MSGPACK_OBJECT_ARRAY || in.left)
        return fail(e, ERR_BAD_REQUEST, "the message is not [header, method, arguments]");
    out->arguments = arguments.via.array;
    return 0;
}

void event_free(struct event *event)
{
    msgpack_zone_free(event->zone);
    *event = (struct event){0};
}

static int append(void *buffer, const char *bytes, size_t size)
{
    buffer_append(buffer, bytes, size);
    return 0;
}

void event_pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static msgpack_packer begin_reply(const struct event *call, const char *name, struct buffer *out)
{
    static atomic_ullong replies;
    char id[33];
    snprintf(id, sizeof id, "%032llx", atomic_fetch_add(&replies, 1));
    buffer_free(out);
    msgpack_packer packer = {out, append};
    msgpack_pack_array(&packer, 3);
    msgpack_pack_map(&packer, 3);
    event_pack_text(&packer, "message_id");
    msgpack_pack_bin_with_body(&packer, id, strlen(id));
    event_pack_text(&packer, "v");
    msgpack_pack_int(&packer, PROTOCOL_VERSION);
    event_pack_text(&packer, "response_to");
    msgpack_pack_object(&packer,
                        call->id); /* in the type that it came in, or the client waits on */
    event_pack_text(&packer, name);
    return packer;
}

msgpack_packer event_answer(const struct event *call, struct buffer *out)
{
    msgpack_packer packer = begin_reply(call, "OK", out);
    msgpack_pack_array(&packer, 1);
    return packer;
}

void event_refuse(const struct event *call, const char *exception, const char *message,
                  struct buffer *out)
{
    msgpack_packer packer = begin_reply(call, "ERR", out);
    msgpack_pack_array(&packer, 3);
    event_pack_text(&packer, exception);
    event_pack_text(&packer, message);
    msgpack_pack_nil(&packer);
}
