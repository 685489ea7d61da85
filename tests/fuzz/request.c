/* Queries, forms of both kinds, JSON and base64. An input is a query on one line, a content type on
 * the next, and then the body. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/http/rapidocr_route.h"
#include "daemon/http/umi_routes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the text up to a separator off the front of `rest`. */
static struct bytes cut(struct bytes *rest, char separator, struct pool *pool)
{
    const char *end = memchr(rest->data, separator, rest->size);
    size_t size = end ? (size_t)(end - rest->data) : rest->size;
    struct bytes piece = {pool_strndup(pool, rest->data, size), size};
    rest->data += size + (end != NULL);
    rest->size -= size + (end != NULL);
    return piece;
}

static void check_within(struct bytes image, struct bytes body)
{
    if (image.size > 0 &&
        (image.data < body.data || image.data + image.size > body.data + body.size))
        abort();
}

/* Of the exact size, so that reading one byte past it shows. */
static struct bytes exact_copy(struct bytes bytes)
{
    struct bytes copy = {malloc(MAX(bytes.size, 1)), bytes.size};
    memcpy(copy.data, bytes.data, bytes.size);
    return copy;
}

static void parse(struct bytes query, const char *type, struct bytes body, bool batch)
{
    struct settings settings = {.limits = ocr_default_limits, .max_items = 4};
    struct request request = {0};
    struct error e;
    struct upload upload = {exact_copy(query), type, exact_copy(body)};
    if ((batch ? request_parse_batch : request_parse)(&request, &upload, &settings, &e) == 0) {
        check_within(request.outer.image, upload.body);
        for (size_t i = 0; i < request.item_count; i++)
            check_within(request.items[i].image, upload.body);
    } else if (error_http_status(e.cause) >= 500) {
        abort();
    }
    pool_free(&request.pool);
    free(upload.query.data);
    free(upload.body.data);
}

static void parse_foreign(struct bytes query, const char *type, struct bytes body,
                          int parse_call(struct call *, struct error *))
{
    struct setup setup = {.settings.limits = ocr_default_limits};
    struct call call = {.setup = &setup, .upload = {exact_copy(query), type, exact_copy(body)}};
    struct error e;
    if (parse_call(&call, &e) == 0)
        check_within(call.request.outer.image, call.upload.body);
    else if (error_http_status(e.cause) >= 500)
        abort();
    pool_free(&call.request.pool);
    free(call.upload.query.data);
    free(call.upload.body.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct bytes rest = {pool_copy(&pool, data, size), size};
    struct bytes query = cut(&rest, '\n', &pool);
    const char *type = cut(&rest, '\n', &pool).data;
    parse(query, type, rest, false);
    parse(query, type, rest, true);
    parse_foreign(query, type, rest, umi_parse);
    parse_foreign(query, type, rest, rapidocr_parse);
    pool_free(&pool);
    return 0;
}
