/* zerorpc's messages. Each is a msgpack array, [header, name, arguments]:
 *
 *     call     [{"message_id": ID, "v": 3}, METHOD, [argument, ...]]
 *     answer   [{"message_id": ..., "v": 3, "response_to": ID}, "OK", [result]]
 *     refusal  [the same header, "ERR", [name of an exception, message, traceback]] */
#pragma once

#include <msgpack.h>

#include "base/buffer.h"
#include "base/error.h"

/* Strings and bins point into the bytes that were read. */
struct event {
    msgpack_object id;
    bool is_call; /* it has an id, and is not a heartbeat or the like: it is owed an answer */
    msgpack_object name;
    msgpack_object_array arguments;
    msgpack_zone *zone;
};

/* `is_call` and `id` may be set even on failure. Call event_free in either case. */
int event_read(const void *bytes, size_t size, struct event *out, struct error *e);
void event_free(struct event *event);
/* Whether it is a str with this text. */
bool event_text_is(msgpack_object object, const char *text);

/* Each replaces the content of `out`; check `out->failed` at the end. The caller packs one result
 * with the packer that event_answer returns. */
msgpack_packer event_answer(const struct event *call, struct buffer *out);
void event_refuse(const struct event *call, const char *exception, const char *message,
                  struct buffer *out);
void event_pack_text(msgpack_packer *packer, const char *text);
