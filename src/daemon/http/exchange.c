#include "daemon/http/exchange.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/http/routes.h"
#include "sys/clock.h"

/* Holds the request line and headers: room for an alphabet of 6,000 percent-encoded hanzi. */
#define CONNECTION_MEMORY (96 * KIB)
/* A body gets the room that it announced only once it has sent this much. */
#define EARNEST_BYTES (64 * KIB)

struct exchange {
    struct call call; /* first, so that a job is its exchange */
    struct gateway *gateway;
    struct MHD_Connection *handle;
    struct connection *connection;
    struct buffer body;
    size_t announced; /* by Content-Length; 0 for a chunked body */
    double received_at;
    struct exchange *next_finished;
    bool awaits_report; /* its job was queued, and is not yet in the log and the metrics */
};

static struct connection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static const char *header(const struct exchange *x, const char *name)
{
    return MHD_lookup_connection_value(x->handle, MHD_HEADER_KIND, name);
}

static void enter(struct exchange *x, enum phase phase)
{
    connection_enter(&x->gateway->connections, x->connection, phase);
}

static void finish_call(struct exchange *x)
{
    x->call.report.seconds = clock_seconds() - x->received_at;
    route_finish(&x->call);
    x->awaits_report = false;
}

static enum MHD_Result respond(struct exchange *x)
{
    struct response *r = &x->call.response;
    finish_call(x);
    if (x->gateway->refuses_new)
        response_add(r, "Connection", "close");
    struct MHD_Response *response =
        MHD_create_response_from_buffer(r->body.size, r->body.data, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < r->header_count; i++)
        MHD_add_response_header(response, r->headers[i].name, r->headers[i].value);
    enum MHD_Result result = MHD_queue_response(x->handle, r->status, response);
    MHD_destroy_response(response);
    enter(x, PHASE_SENDING);
    return result;
}

/* Sends the call's failure without waiting for the rest of the body. */
static enum MHD_Result hang_up(struct exchange *x)
{
    route_finish(&x->call);
    connections_hang_up(&x->gateway->connections, x->connection->fd, &x->call.response);
    enter(x, PHASE_CLOSING);
    return MHD_NO;
}

static int check_room(const struct exchange *x, size_t more, struct error *e)
{
    const struct settings *settings = &x->call.setup->settings;
    if (more > settings->max_body - x->body.size)
        return fail(
            e, ERR_TOO_LARGE,
            "the body is over the limit of %zu bytes (max_body); crop or compress the image",
            settings->max_body);
    if (more > 0 && x->gateway->load.body_bytes + more > settings->max_in_flight)
        return fail(e, ERR_BUSY,
                    "the requests in progress fill the limit of %zu bytes (max_in_flight); try "
                    "again shortly",
                    settings->max_in_flight);
    return 0;
}

static int fail_draining(struct error *e)
{
    return fail(e, ERR_DRAINING, "the daemon is stopping; try again, or try another");
}

/* libmicrohttpd writes a response's headers into the memory that the request's have left, and
 * closes the connection without a word if they do not fit. */
static bool leaves_room_to_answer(const struct exchange *x)
{
    enum { BYTES_PER_RECORD = 64, RESPONSE_BYTES = 2048 };
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(x->handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    const char *cookies = header(x, MHD_HTTP_HEADER_COOKIE); /* which it copies */
    size_t records =
        MHD_get_connection_values(x->handle, MHD_HEADER_KIND | MHD_COOKIE_KIND, NULL, NULL);
    size_t used = (info ? info->header_size : 0) + (cookies ? strlen(cookies) : 0) +
                  records * BYTES_PER_RECORD;
    return used + RESPONSE_BYTES <= CONNECTION_MEMORY;
}

static int check_headers(struct exchange *x, struct error *e)
{
    if (x->connection->path_has_nul)
        return fail(e, ERR_BAD_REQUEST, "the path holds a NUL character");
    if (route_begin(&x->call, e) < 0)
        return -1;
    return x->gateway->refuses_new ? fail_draining(e) : check_room(x, x->announced, e);
}

/* A client that takes the daemon for a proxy sends a whole URL. */
static const char *without_host(const char *target)
{
    if (strncasecmp(target, "http://", 7) != 0 && strncasecmp(target, "https://", 8) != 0)
        return target;
    const char *path = strchr(strchr(target, '/') + 2, '/');
    return path ? path : "/";
}

/* A response queued from here would close the connection, so the refusal of a request that has no
 * body waits for the next call. */
static enum MHD_Result begin(struct exchange *x, const char *method, const char *path)
{
    struct service *service = x->gateway->connections.service;
    x->call = (struct call){
        .service = service,
        .setup = service_setup(service),
        .load = &x->gateway->load,
        .method = method,
        .path = without_host(path),
        .authorization = header(x, MHD_HTTP_HEADER_AUTHORIZATION),
        .origin = header(x, MHD_HTTP_HEADER_ORIGIN),
        .content_encoding = header(x, MHD_HTTP_HEADER_CONTENT_ENCODING),
        .upload.content_type = header(x, MHD_HTTP_HEADER_CONTENT_TYPE),
        .report.client = x->connection->client,
    };
    if (!leaves_room_to_answer(x)) {
        error_format(&x->call.report.failure, ERR_TOO_LARGE,
                     "the URL and the headers are over the limit of 94 KiB; send long options in "
                     "the body");
        return hang_up(x);
    }
    const char *length = header(x, MHD_HTTP_HEADER_CONTENT_LENGTH);
    unsigned long long announced = length ? strtoull(length, NULL, 10) : 0;
    x->announced = MIN(announced, SIZE_MAX);
    bool has_body = x->announced > 0 || header(x, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    return check_headers(x, &x->call.report.failure) < 0 && has_body ? hang_up(x) : MHD_YES;
}

static int receive(struct exchange *x, const char *data, size_t size, struct error *e)
{
    if (check_room(x, size, e) < 0)
        return -1;
    size_t total = x->body.size + size;
    if (x->announced > total && total >= EARNEST_BYTES)
        buffer_reserve(&x->body, x->announced - x->body.size);
    buffer_append(&x->body, data, size);
    if (x->body.failed)
        return fail_no_memory(e);
    x->gateway->load.body_bytes += size;
    return 0;
}

/* Runs on a worker, which leaves libmicrohttpd alone. */
static void finish_job(struct job *job, const struct error *failure)
{
    struct exchange *x = (struct exchange *)job;
    struct gateway *gateway = x->gateway;
    route_answer(&x->call, failure);
    x->next_finished = gateway->finished;
    while (!atomic_compare_exchange_weak(&gateway->finished, &x->next_finished, x))
        continue;
    poller_ring(gateway->connections.poller);
}

void exchange_resume_finished(struct gateway *gateway)
{
    for (struct exchange *x = atomic_exchange(&gateway->finished, NULL); x; x = x->next_finished)
        MHD_resume_connection(x->handle);
}

static enum MHD_Result submit(struct exchange *x)
{
    struct call *call = &x->call;
    const struct buffer *query = &x->connection->query;
    call->upload.query = (struct bytes){query->data, query->size};
    call->upload.body = (struct bytes){x->body.data, x->body.size};
    call->batch.job.finish = finish_job;

    struct error *e = &call->report.failure;
    if ((query->failed ? fail_no_memory(e) : service_submit(call->service, &call->batch.job, e)) <
        0)
        return respond(x);
    x->connection->job = &call->batch.job;
    x->awaits_report = true;
    enter(x, PHASE_WORKING);
    MHD_suspend_connection(x->handle);
    return MHD_YES;
}

static enum MHD_Result dispatch(struct exchange *x)
{
    struct error *failure = &x->call.report.failure;
    x->received_at = clock_seconds();
    x->gateway->load.connections = connections_count(&x->gateway->connections);
    if (failure->cause == ERR_NONE && x->gateway->refuses_begun)
        (void)fail_draining(failure);
    if (failure->cause != ERR_NONE || !route_run(&x->call))
        return respond(x);
    return submit(x);
}

/* Called with the headers, with each piece of the body, at its end, and after a resume. */
static enum MHD_Result on_request(void *gateway, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state)
{
    (void)version;
    struct exchange *x = *state;
    struct connection *connection = connection_of(handle);
    if (!connection || connection->phase == PHASE_CLOSING)
        return MHD_NO;
    if (!x) {
        *state = x = calloc(1, sizeof *x);
        if (!x)
            return MHD_NO;
        x->gateway = gateway;
        x->handle = handle;
        x->connection = connection;
        x->gateway->load.requests++;
        return begin(x, method, path);
    }
    if (*size > 0) {
        if (receive(x, data, *size, &x->call.report.failure) < 0)
            return hang_up(x);
        *size = 0;
        return MHD_YES;
    }
    return connection->phase == PHASE_WORKING ? respond(x) : dispatch(x);
}

static void on_completed(void *gateway, struct MHD_Connection *handle, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)gateway, (void)handle;
    struct exchange *x = *state;
    if (!x)
        return;
    /* libmicrohttpd may see that the client has left before it asks for the response. */
    if (x->awaits_report)
        finish_call(x);
    enter(x, why == MHD_REQUEST_TERMINATED_COMPLETED_OK ? PHASE_IDLE : PHASE_CLOSING);
    x->gateway->load.requests--;
    x->gateway->load.body_bytes -= x->body.size;
    buffer_free(&x->body);
    buffer_free(&x->connection->query);
    buffer_free(&x->call.response.body);
    pool_free(&x->call.request.pool);
    setup_release(x->call.setup);
    free(x);
    *state = NULL;
}

/* libmicrohttpd is about to split the query in its own buffer, with a record for each field, and
 * 0.9.75 drops the connection when those fill its memory. So it is left an empty one. */
static void take_query(struct connection *connection, const char *target)
{
    char *mark = strchr(target, '?');
    buffer_free(&connection->query);
    if (!mark || !mark[1])
        return;
    buffer_puts(&connection->query, mark + 1);
    mark[1] = '\0';
}

/* This alone sees the path before it is unescaped, and cut short at a %00. */
static void *on_request_line(void *context, const char *target, struct MHD_Connection *handle)
{
    struct gateway *gateway = context;
    struct connection *connection = connection_of(handle);
    if (!connection || !target)
        return NULL;
    connection->path_has_nul = memmem(target, strcspn(target, "?"), "%00", 3);
    take_query(connection, target);
    if (connection->phase == PHASE_IDLE)
        connection_enter(&gateway->connections, connection, PHASE_RECEIVING);
    return NULL;
}

static void name_client(struct MHD_Connection *handle, char out[ADDRESS_TEXT_BYTES])
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    const struct sockaddr *client = info ? info->client_addr : NULL;
    struct sockaddr_storage address = {.ss_family = AF_UNIX}; /* whose clients have no names */
    if (client && client->sa_family == AF_INET)
        memcpy(&address, client, sizeof(struct sockaddr_in));
    if (client && client->sa_family == AF_INET6)
        memcpy(&address, client, sizeof(struct sockaddr_in6));
    socket_name(&address, out);
}

static void on_connection(void *context, struct MHD_Connection *handle, void **state,
                          enum MHD_ConnectionNotificationCode what)
{
    struct gateway *gateway = context;
    if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (*state)
            connection_remove(&gateway->connections, *state);
        return;
    }
    int fd = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct connection *connection = *state = connection_add(&gateway->connections, fd);
    if (connection)
        name_client(handle, connection->client);
}

struct MHD_Daemon *exchange_start(struct gateway *gateway)
{
    /* The limits of connections.c come first; these two are only a backstop. */
    // clang-format off
    return MHD_start_daemon(
        MHD_USE_AUTO | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, gateway,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, 2U * SETTINGS_MAX_TIMEOUT,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, gateway,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, gateway,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, gateway,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_END);
    // clang-format on
}
