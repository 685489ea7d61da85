#include "daemon/zerorpc/methods.h"

#include <string.h>

#include "base/utf8.h"
#include "daemon/zerorpc/recognition.h"
#include "sys/clock.h"
#include "text/charset.h"

#define SERVER_NAME "OCRServer"

enum { MAX_TEXT_BYTES = 64 * 1024 };

/* Named as upstream names them. */
enum parameter { END, LANG, IMAGE, IMAGES, ALPHABET };
static const char *const argument_names[] = {"", "lang", "img_fp", "img_list", "cand_alphabet"};

static void pack_hello(msgpack_packer *out);
static void pack_name(msgpack_packer *out);
static void pack_pong(msgpack_packer *out);
static void pack_list(msgpack_packer *out);
static void pack_description(msgpack_packer *out);

static const struct method {
    const char *name;
    enum parameter arguments[4];
    enum nesting nesting;
    void (*pack_constant)(msgpack_packer *out);
} methods[] = {
    {"atomic_ocr", {LANG, IMAGE, ALPHABET}, READ_PAGE, NULL},
    {"atomic_ocr_for_single_line", {LANG, IMAGE, ALPHABET}, READ_LINE, NULL},
    {"atomic_ocr_for_single_lines", {LANG, IMAGES, ALPHABET}, READ_LINES, NULL},
    {"debug", {LANG, IMAGES}, READ_NOTHING, NULL},
    {"hello", .pack_constant = pack_hello},
    {"ocr", {LANG, IMAGE}, READ_PAGE, NULL},
    {"ocr_for_single_line", {LANG, IMAGE}, READ_LINE, NULL},
    {"ocr_for_single_lines", {LANG, IMAGES}, READ_LINES, NULL},
    {"set_cand_alphabet", {LANG, ALPHABET}, READ_NOTHING, NULL},
    /* Every zerorpc server has these, and does not list them. */
    {"_zerorpc_inspect", .pack_constant = pack_description},
    {"_zerorpc_list", .pack_constant = pack_list},
    {"_zerorpc_name", .pack_constant = pack_name},
    {"_zerorpc_ping", .pack_constant = pack_pong},
};

static size_t count_listed(void)
{
    size_t count = 0;
    while (methods[count].name[0] != '_')
        count++;
    return count;
}

static size_t count_arguments(const struct method *method)
{
    size_t count = 0;
    while (method->arguments[count] != END)
        count++;
    return count;
}

static bool takes(const struct method *method, enum parameter argument)
{
    for (const enum parameter *a = method->arguments; *a != END; a++)
        if (*a == argument)
            return true;
    return false;
}

static void pack_hello(msgpack_packer *out)
{
    event_pack_text(out, "hello");
}

static void pack_name(msgpack_packer *out)
{
    event_pack_text(out, SERVER_NAME);
}

static void pack_pong(msgpack_packer *out)
{
    msgpack_pack_array(out, 2);
    event_pack_text(out, "pong");
    pack_name(out);
}

static void pack_list(msgpack_packer *out)
{
    msgpack_pack_array(out, count_listed());
    for (size_t i = 0; i < count_listed(); i++)
        event_pack_text(out, methods[i].name);
}

static void pack_signature(msgpack_packer *out, const struct method *method)
{
    msgpack_pack_map(out, 2);
    event_pack_text(out, "args");
    msgpack_pack_array(out, 1 + count_arguments(method));
    for (size_t i = 0; i <= count_arguments(method); i++) {
        msgpack_pack_map(out, 1);
        event_pack_text(out, "name");
        event_pack_text(out, i == 0 ? "self" : argument_names[method->arguments[i - 1]]);
    }
    event_pack_text(out, "doc");
    msgpack_pack_nil(out);
}

static void pack_description(msgpack_packer *out)
{
    msgpack_pack_map(out, 2);
    event_pack_text(out, "name");
    pack_name(out);
    event_pack_text(out, "methods");
    msgpack_pack_map(out, count_listed());
    for (size_t i = 0; i < count_listed(); i++) {
        event_pack_text(out, methods[i].name);
        pack_signature(out, &methods[i]);
    }
}

static int read_text(struct rpc_call *call, msgpack_object value, const char **out, struct error *e)
{
    if (value.type != MSGPACK_OBJECT_STR)
        return fail(e, ERR_BAD_OPTION, "need a str");
    if (value.via.str.size > MAX_TEXT_BYTES)
        return fail(e, ERR_TOO_LARGE, "longer than the limit of %d bytes", MAX_TEXT_BYTES);
    if (!utf8_is_text(value.via.str.ptr, value.via.str.size))
        return fail(e, ERR_BAD_OPTION, "need UTF-8 text without NUL");
    *out = pool_strndup(&call->pool, value.via.str.ptr, value.via.str.size);
    return *out ? 0 : fail_no_memory(e);
}

static int read_model(struct rpc_call *call, msgpack_object value, struct error *e)
{
    const char *name;
    if (read_text(call, value, &name, e) < 0)
        return -1;
    call->model = setup_model(call->setup, name, e);
    call->report.model = call->model ? call->model->name : NULL;
    return call->model ? 0 : -1;
}

static int read_images(struct rpc_call *call, const msgpack_object *images, size_t count,
                       struct error *e)
{
    const struct settings *settings = &call->setup->settings;
    if (count > (size_t)settings->max_items)
        return fail(e, ERR_TOO_LARGE, "%zu images are more than the limit of %d (max_items)", count,
                    settings->max_items);
    if (count > settings->limits.max_lines)
        return fail(e, ERR_TOO_LARGE, "%zu images are more than the limit of %zu (max_lines)",
                    count, settings->limits.max_lines);
    for (size_t i = 0; i < count; i++)
        if (images[i].type != MSGPACK_OBJECT_BIN)
            return fail(e, ERR_BAD_OPTION, "an image must be bytes, from numpy's ndarray.dumps()");
    call->images = images;
    call->image_count = count;
    return 0;
}

/* set_cand_alphabet reads no image, so it cannot leave this check to the recogniser. */
static int read_alphabet(struct rpc_call *call, msgpack_object value, struct error *e)
{
    if (value.type == MSGPACK_OBJECT_NIL)
        return 0;
    if (read_text(call, value, &call->options.alphabet, e) < 0)
        return -1;
    return alphabet_mark(call->options.alphabet, call->model->labels, NULL, e);
}

static int read_argument(struct rpc_call *call, enum parameter argument,
                         const msgpack_object *value, struct error *e)
{
    switch (argument) {
    case LANG:
        return read_model(call, *value, e);
    case IMAGE:
        return read_images(call, value, 1, e);
    case IMAGES:
        if (value->type != MSGPACK_OBJECT_ARRAY)
            return fail(e, ERR_BAD_OPTION, "need a list of images");
        return read_images(call, value->via.array.ptr, value->via.array.size, e);
    default:
        return read_alphabet(call, *value, e);
    }
}

static int read_arguments(struct rpc_call *call, const struct method *method, struct error *e)
{
    const msgpack_object_array *given = &call->event.arguments;
    size_t count = count_arguments(method);
    if (given->size != count)
        return fail(e, ERR_BAD_OPTION, "%s takes %zu arguments, not %u", method->name, count,
                    (unsigned)given->size);
    for (size_t i = 0; i < count; i++)
        if (read_argument(call, method->arguments[i], &given->ptr[i], e) < 0)
            return fail_in(e, "%s", argument_names[method->arguments[i]]);
    return 0;
}

static const struct method *find_method(msgpack_object name, struct error *e)
{
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (event_text_is(name, methods[i].name))
            return &methods[i];
    error_format(e, ERR_NOT_FOUND, "no method '%.*s'; _zerorpc_list names them",
                 (int)MIN(name.via.str.size, 64), name.via.str.size ? name.via.str.ptr : "");
    return NULL;
}

/* A copy, as the client may set another while this call waits. */
static int recall_alphabet(struct rpc_call *call, struct alphabets *alphabets, struct error *e)
{
    const char *kept = alphabets_get(alphabets, &call->client, call->model->name, clock_seconds());
    call->options.alphabet = kept ? pool_strdup(&call->pool, kept) : NULL;
    return kept && !call->options.alphabet ? fail_no_memory(e) : 0;
}

static int start(struct rpc_call *call, struct service *service, struct alphabets *alphabets,
                 struct error *e)
{
    const struct method *method = find_method(call->event.name, e);
    if (!method)
        return -1;
    call->report.action = method->name;
    call->nesting = method->nesting;
    call->options = ocr_default_options;
    call->options.compat = true;
    if (read_arguments(call, method, e) < 0)
        return -1;
    if (takes(method, IMAGE) || takes(method, IMAGES)) {
        if (!takes(method, ALPHABET) && recall_alphabet(call, alphabets, e) < 0)
            return -1;
        return recognition_submit(call, service, e);
    }
    if (takes(method, ALPHABET) && alphabets_set(alphabets, &call->client, call->model->name,
                                                 call->options.alphabet, clock_seconds(), e) < 0)
        return -1;
    msgpack_packer out = event_answer(&call->event, &call->reply);
    if (method->pack_constant)
        method->pack_constant(&out);
    else
        msgpack_pack_nil(&out);
    call->done(call);
    return 0;
}

void call_start(struct rpc_call *call, struct service *service, struct alphabets *alphabets)
{
    if (start(call, service, alphabets, &call->report.failure) < 0)
        call_refuse(call);
}
