#include "daemon/http/routes.h"

#include <string.h>
#include <strings.h>

#include "daemon/http/ocr_routes.h"
#include "daemon/http/openapi.h"
#include "daemon/http/rapidocr_route.h"
#include "daemon/http/umi_routes.h"
#include "daemon/http/web_page.h"
#include "daemon/service/metrics.h"
#include "render/reply.h"

#define JSON_TYPE "application/json"
#define MODEL_PREFIX "/models/"

struct route {
    const char *path;
    bool is_prefix, is_public;
    const char *type; /* of the response */
    /* A GET is answered on the I/O thread, so it has to be quick; a POST is a job, which
     * starts the call's batch, and `answer` follows it on a worker. */
    int (*get)(struct call *call, struct buffer *out, struct error *e);
    struct job post;
    int (*answer)(struct call *call, struct buffer *out, struct error *e);
    /* Optional: writes the call's failure in a form of its own, and returns the status. */
    int (*refuse)(struct call *call, struct buffer *out);
};

static int get_health(struct call *call, struct buffer *out, struct error *e)
{
    (void)call, (void)e;
    buffer_puts(out, "{\"status\":\"ok\"}\n");
    return 0;
}

static int get_models(struct call *call, struct buffer *out, struct error *e)
{
    (void)e;
    reply_catalog(out, &call->setup->catalog, call->setup->settings.default_model);
    buffer_puts(out, "\n");
    return 0;
}

static int get_model(struct call *call, struct buffer *out, struct error *e)
{
    const struct model *model = setup_model(call->setup, call->path + strlen(MODEL_PREFIX), e);
    if (!model)
        return -1;
    reply_model(out, model, true);
    buffer_puts(out, "\n");
    return 0;
}

static int get_metrics(struct call *call, struct buffer *out, struct error *e)
{
    (void)e;
    service_print_metrics(call->service, out);
    metrics_print_gauge(out, "cnocrd_connections", "Open HTTP connections.",
                        (double)call->load->connections);
    metrics_print_gauge(out, "cnocrd_body_bytes", "Request bodies held in memory.",
                        (double)call->load->body_bytes);
    return 0;
}

static int get_openapi(struct call *call, struct buffer *out, struct error *e)
{
    (void)call, (void)e;
    openapi_document(out);
    return 0;
}

static int get_page(struct call *call, struct buffer *out, struct error *e)
{
    (void)e;
    size_t size;
    const char *html = page_html(&size);
    buffer_append(out, html, size);
    response_add(&call->response, "Content-Security-Policy", PAGE_SECURITY_POLICY);
    return 0;
}

static const struct route routes[] = {
    {"/ocr", .type = JSON_TYPE, .post = {.prepare = ocr_route_prepare, .brief = true},
     .answer = ocr_route_answer},
    {"/ocr/batch", .type = JSON_TYPE, .post = {.prepare = batch_route_prepare},
     .answer = batch_route_answer},
    {"/api/ocr", .type = JSON_TYPE, .post = {.prepare = umi_route_prepare},
     .answer = umi_route_answer, .refuse = umi_route_refuse},
    {"/api/ocr/get_options", .type = JSON_TYPE, .get = umi_route_options},
    {"/rapidocr/ocr", .type = JSON_TYPE, .post = {.prepare = rapidocr_route_prepare},
     .answer = rapidocr_route_answer},
    {"/health", .is_public = true, .type = JSON_TYPE, .get = get_health},
    {"/models", .type = JSON_TYPE, .get = get_models},
    {MODEL_PREFIX, .is_prefix = true, .type = JSON_TYPE, .get = get_model},
    {"/metrics", .type = "text/plain; version=0.0.4; charset=utf-8", .get = get_metrics},
    {"/openapi.json", .is_public = true, .type = JSON_TYPE, .get = get_openapi},
    {"/", .is_public = true, .type = PAGE_CONTENT_TYPE, .get = get_page},
};

static bool equal_but_for_slash(const char *a, const char *b,
                                int compare(const char *, const char *, size_t))
{
    size_t length = strlen(b);
    return compare(a, b, length) == 0 && (!a[length] || strcmp(a + length, "/") == 0);
}

static const struct route *find_route(const char *path)
{
    for (const struct route *r = routes; r < routes + COUNT_OF(routes); r++)
        if (r->is_prefix ? strncmp(path, r->path, strlen(r->path)) == 0
                         : equal_but_for_slash(path, r->path, strncmp))
            return r;
    return NULL;
}

static const char *methods_of(const struct route *route)
{
    return route->get ? "GET, HEAD, OPTIONS" : "POST, OPTIONS";
}

static bool has_method(const struct call *call, const char *method)
{
    return strcmp(call->method, method) == 0;
}

/* The time taken depends on the length of the guess, and on nothing about the token. */
static bool is_token(const char *guess, size_t guess_size, const char *token)
{
    size_t size = strlen(token);
    volatile unsigned char difference = guess_size != size;
    for (size_t i = 0; i < guess_size; i++)
        difference |= guess[i] ^ token[i % size];
    return difference == 0;
}

static int check_token(const struct call *call, struct error *e)
{
    const char *token = call->setup->settings.token, *header = call->authorization;
    if (!token || call->route->is_public)
        return 0;
    if (!header || strncasecmp(header, "Bearer ", 7) != 0)
        return fail(e, ERR_UNAUTHORIZED, "a token is needed; send 'Authorization: Bearer TOKEN'");
    const char *guess = header + 7 + strspn(header + 7, " ");
    size_t size = strlen(guess);
    while (size > 0 && guess[size - 1] == ' ')
        size--;
    if (!is_token(guess, size, token))
        return fail(e, ERR_UNAUTHORIZED, "the token is wrong; send the one in the token_file");
    return 0;
}

int route_begin(struct call *call, struct error *e)
{
    const struct route *route = call->route = find_route(call->path);
    if (!route)
        return fail(e, ERR_NOT_FOUND,
                    "nothing is at '%.100s'; POST an image to /ocr, or see /openapi.json",
                    call->path);
    if (has_method(call, "OPTIONS")) /* a browser's preflight carries no token */
        return 0;
    if (route->get ? !has_method(call, "GET") && !has_method(call, "HEAD")
                   : !has_method(call, "POST"))
        return fail(e, ERR_BAD_METHOD, "%.100s takes %s, not %.20s", call->path,
                    route->get ? "GET" : "POST", call->method);
    if (check_token(call, e) < 0)
        return -1;
    if (call->content_encoding && strcasecmp(call->content_encoding, "identity") != 0)
        return fail(e, ERR_UNSUPPORTED_IMAGE,
                    "Content-Encoding '%.20s' is not supported; send the body as it is",
                    call->content_encoding);
    return 0;
}

bool route_run(struct call *call)
{
    if (has_method(call, "OPTIONS")) {
        call->response.status = 204;
    } else if (call->route->get) {
        call->route->get(call, &call->response.body, &call->report.failure);
    } else {
        call->batch.job = call->route->post;
        return true;
    }
    return false;
}

void route_answer(struct call *call, const struct error *failure)
{
    struct batch *batch = &call->batch;
    struct report *report = &call->report;
    report->waited = batch->job.waited;
    report->times.image = batch->shared_seconds;
    batch_limit_lines(batch);
    if (failure)
        report->failure = *failure;
    else if (call->route->answer(call, &call->response.body, &report->failure) == 0)
        report_add(report, batch, batch->count,
                   call->setup->settings.log_text ? &call->request.pool : NULL);
    batch_free(batch);
}

/* The value for Access-Control-Allow-Origin, or NULL. */
static const char *allowed_origin(const struct call *call)
{
    const struct text_list *origins = &call->setup->settings.cors_origins;
    for (size_t i = 0; call->origin && i < origins->count; i++) {
        if (strcmp(origins->items[i], "*") == 0)
            return "*";
        if (equal_but_for_slash(origins->items[i], call->origin, strncasecmp))
            return call->origin;
    }
    return NULL;
}

static void add_cors_headers(struct call *call)
{
    struct response *r = &call->response;
    const char *origin = allowed_origin(call);
    if (call->setup->settings.cors_origins.count > 0)
        response_add(r, "Vary", "Origin");
    if (!origin)
        return;
    response_add(r, "Access-Control-Allow-Origin", origin);
    if (r->status == 204) {
        response_add(r, "Access-Control-Allow-Methods", methods_of(call->route));
        response_add(r, "Access-Control-Allow-Headers", "Authorization, Content-Type");
        response_add(r, "Access-Control-Max-Age", "600");
    } else {
        response_add(r, "Access-Control-Expose-Headers", "Retry-After, Server-Timing");
    }
}

/* Milliseconds with three decimals. printf is slow at that, and every reply waits for it. */
static char *put_duration(char *out, const char *name, double seconds)
{
    char digits[16], *first = digits + sizeof digits;
    unsigned long micros = (unsigned long)(MIN(seconds, 4000) * 1e6 + 0.5);
    for (int place = 0; place < 4 || micros > 0; place++, micros /= 10) {
        if (place == 3)
            *--first = '.';
        *--first = (char)('0' + micros % 10);
    }
    return mempcpy(stpcpy(out, name), first, digits + sizeof digits - first);
}

static void add_timing(struct call *call)
{
    const struct report *r = &call->report;
    char *at = put_duration(call->timing, "queue;dur=", r->waited);
    at = put_duration(at, ", image;dur=", r->times.image);
    at = put_duration(at, ", prepare;dur=", r->times.prepare);
    at = put_duration(at, ", network;dur=", r->times.network);
    at = put_duration(at, ", search;dur=", r->times.search);
    *put_duration(at, ", total;dur=", r->seconds) = '\0';
    response_add(&call->response, "Server-Timing", call->timing);
}

static void answer_with_error(struct call *call)
{
    struct response *r = &call->response;
    buffer_free(&r->body);
    if (call->route && call->route->refuse) {
        r->status = call->route->refuse(call, &r->body);
    } else {
        reply_error(&r->body, &call->report.failure, NULL);
        r->status = error_http_status(call->report.failure.cause);
    }
    buffer_puts(&r->body, "\n");
    r->type = JSON_TYPE;
    if (r->status == 401)
        response_add(r, "WWW-Authenticate", "Bearer realm=\"cnocrd\"");
    if (r->status == 503)
        response_add(r, "Retry-After", "1");
}

void route_finish(struct call *call)
{
    struct response *r = &call->response;
    if (r->body.failed)
        error_format(&call->report.failure, ERR_NO_MEMORY, "out of memory");
    if (call->report.failure.cause != ERR_NONE)
        answer_with_error(call);
    r->status = r->status ? r->status : 200;

    if (r->status != 204)
        response_add(r, "Content-Type", r->type ? r->type : call->route->type);
    if (r->status == 204 || r->status == 405)
        response_add(r, "Allow", methods_of(call->route));
    if (r->type) /* it holds a client's text, which no browser may take for a page */
        response_add(r, "X-Content-Type-Options", "nosniff");
    if (call->batch.job.prepare)
        add_timing(call);
    add_cors_headers(call);

    call->report.route = call->route ? call->route->path : "other";
    call->report.action = call->method;
    call->report.path = call->path;
    service_report(call->service, &call->report);
}
