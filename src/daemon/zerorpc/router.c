/* One thread owns the socket. Workers hand finished calls back to it through a list. */
#include "daemon/zerorpc/router.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <zmq.h>

#include "daemon/zerorpc/endpoint.h"
#include "daemon/zerorpc/methods.h"
#include "sys/clock.h"

enum { MAX_OPEN_CALLS = 1024 };

/* A call with its envelope: [client, empty frame, message], or without the empty frame. */
struct envelope {
    struct rpc_call call; /* first, so that a call is its envelope */
    struct zerorpc *server;
    zmq_msg_t message;
    bool has_delimiter;
    char peer[64];
    double received_at;
    struct envelope *next;
};

struct zerorpc {
    struct service *service;
    struct endpoint endpoint;
    pthread_t thread;
    int wake; /* an eventfd */

    pthread_mutex_t lock; /* for these three */
    struct envelope *finished, **last_link;
    bool stopping;

    size_t open_calls, open_bytes;
    struct alphabets alphabets;
};

static void hand_back(struct rpc_call *call)
{
    struct envelope *x = (struct envelope *)call;
    struct zerorpc *server = x->server;
    pthread_mutex_lock(&server->lock);
    *server->last_link = x;
    server->last_link = &x->next;
    eventfd_write(server->wake, 1);
    pthread_mutex_unlock(&server->lock);
}

static void free_exchange(struct envelope *x)
{
    call_free(&x->call);
    zmq_msg_close(&x->message);
    free(x);
}

static void note_peer(struct envelope *x)
{
    const char *address = zmq_msg_gets(&x->message, "Peer-Address");
    /* A client can supply the property itself. */
    bool plain = address && *address && !address[strspn(address, "0123456789abcdef.:")];
    snprintf(x->peer, sizeof x->peer, "%s", plain ? address : "local");
}

/* Takes all the frames of a message, and keeps the first and the last. Returns their number. */
static size_t receive_frames(void *socket, struct envelope *x)
{
    size_t frames = 0;
    do {
        if (zmq_msg_recv(&x->message, socket, ZMQ_DONTWAIT) < 0)
            return 0;
        size_t size = zmq_msg_size(&x->message);
        if (frames == 0) {
            x->call.client.size = MIN(size, sizeof x->call.client.bytes);
            memcpy(x->call.client.bytes, zmq_msg_data(&x->message), x->call.client.size);
        }
        x->has_delimiter |= ++frames == 2 && size == 0;
    } while (zmq_msg_more(&x->message));
    return frames;
}

static int check_limits(const struct zerorpc *server, const struct envelope *x, struct error *e)
{
    const struct settings *settings = &x->call.setup->settings;
    size_t size = zmq_msg_size(&x->message);
    if (size > settings->max_body)
        return fail(e, ERR_TOO_LARGE, "the message has %zu bytes; the limit is %zu (max_body)",
                    size, settings->max_body);
    if (x->call.event.arguments.size == 0)
        return 0; /* ALAS never tries again after a failed `hello` */
    if (server->open_bytes > settings->max_in_flight)
        return fail(e, ERR_BUSY, "calls of more than %zu bytes are open (max_in_flight); try later",
                    settings->max_in_flight);
    if (server->open_calls > MAX_OPEN_CALLS)
        return fail(e, ERR_BUSY, "more than %d calls are open; try later", MAX_OPEN_CALLS);
    return 0;
}

static void open_call(struct zerorpc *server, struct envelope *x)
{
    struct rpc_call *call = &x->call;
    struct error *e = &call->report.failure;
    size_t size = zmq_msg_size(&x->message);
    int status = event_read(zmq_msg_data(&x->message), size, &call->event, e);
    if (!call->event.is_call) {
        if (status < 0)
            log_warning("zerorpc: no answer to %s: %s", x->peer, e->text);
        free_exchange(x);
        return;
    }
    server->open_calls++;
    server->open_bytes += size;
    call->setup = service_setup(server->service);
    if (status < 0 || check_limits(server, x, e) < 0)
        call_refuse(call);
    else
        call_start(call, server->service, &server->alphabets);
}

static void receive(struct zerorpc *server)
{
    struct envelope *x = calloc(1, sizeof *x);
    if (!x) {
        usleep(10000); /* the message stays in the socket */
        return;
    }
    x->server = server;
    x->received_at = clock_seconds();
    x->call.done = hand_back;
    x->call.report = (struct report){.route = "zerorpc", .client = x->peer};
    zmq_msg_init(&x->message);
    size_t frames = receive_frames(server->endpoint.socket, x);
    note_peer(x);
    if (frames == (x->has_delimiter ? 3 : 2)) {
        open_call(server, x);
        return;
    }
    if (frames > 0)
        log_warning("zerorpc: no answer to %s: its frames are not those of a call", x->peer);
    free_exchange(x);
}

/* A ROUTER socket never blocks: it drops what is for a client that has left, or does not read. */
static void send_reply(void *socket, const struct envelope *x)
{
    const struct rpc_call *call = &x->call;
    zmq_send(socket, call->client.bytes, call->client.size, ZMQ_SNDMORE);
    if (x->has_delimiter)
        zmq_send(socket, "", 0, ZMQ_SNDMORE);
    zmq_send(socket, call->reply.data, call->reply.size, 0);
}

static void close_call(struct zerorpc *server, struct envelope *x)
{
    struct report *report = &x->call.report;
    if (x->call.reply.failed)
        error_format(&report->failure, ERR_NO_MEMORY, "out of memory");
    /* ALAS hides a failure by reading the image itself, so this is the only sign of one. */
    if (report->failure.cause != ERR_NONE)
        log_warning("zerorpc: refused %s from %s: %s", report->action ? report->action : "a call",
                    x->peer, report->failure.text);
    report->seconds = clock_seconds() - x->received_at;
    service_report(server->service, report);
    if (!x->call.reply.failed)
        send_reply(server->endpoint.socket, x);
    server->open_calls--;
    server->open_bytes -= zmq_msg_size(&x->message);
    free_exchange(x);
}

/* Returns whether the server is to stop. */
static bool close_finished(struct zerorpc *server)
{
    eventfd_t wakes;
    eventfd_read(server->wake, &wakes);
    pthread_mutex_lock(&server->lock);
    struct envelope *x = server->finished;
    server->finished = NULL;
    server->last_link = &server->finished;
    bool stopping = server->stopping;
    pthread_mutex_unlock(&server->lock);
    for (struct envelope *next; x; x = next) {
        next = x->next;
        close_call(server, x);
    }
    return stopping;
}

static void *serve(void *context)
{
    struct zerorpc *server = context;
    zmq_pollitem_t items[] = {{.fd = server->wake, .events = ZMQ_POLLIN},
                              {.socket = server->endpoint.socket, .events = ZMQ_POLLIN}};
    bool stopping = false;
    while (!stopping || server->open_calls > 0) {
        if (zmq_poll(items, stopping ? 1 : 2, -1) < 0)
            continue; /* interrupted */
        if (items[0].revents)
            stopping = close_finished(server);
        if (!stopping && items[1].revents)
            receive(server);
    }
    return NULL;
}

static void free_server(struct zerorpc *server)
{
    endpoint_close(&server->endpoint);
    if (server->wake >= 0)
        close(server->wake);
    alphabets_free(&server->alphabets);
    pthread_mutex_destroy(&server->lock);
    free(server);
}

static int start(struct zerorpc *server, const char *endpoint, struct error *e)
{
    server->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (server->wake < 0)
        return fail(e, ERR_SYSTEM, "%s", strerror(errno));
    struct setup *setup = service_setup(server->service);
    int status = endpoint_open(&server->endpoint, endpoint, &setup->settings, e);
    setup_release(setup);
    if (status < 0)
        return -1;
    status = pthread_create(&server->thread, NULL, serve, server);
    return status == 0 ? 0 : fail(e, ERR_SYSTEM, "no thread: %s", strerror(status));
}

struct zerorpc *zerorpc_start(struct service *service, const char *endpoint, struct error *e)
{
    struct zerorpc *server = calloc(1, sizeof *server);
    if (!server) {
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    server->service = service;
    server->last_link = &server->finished;
    pthread_mutex_init(&server->lock, NULL);
    if (start(server, endpoint, e) == 0)
        return server;
    error_prefix(e, "zerorpc");
    free_server(server);
    return NULL;
}

void zerorpc_stop(struct zerorpc *server)
{
    if (!server)
        return;
    pthread_mutex_lock(&server->lock);
    server->stopping = true;
    eventfd_write(server->wake, 1);
    pthread_mutex_unlock(&server->lock);
    pthread_join(server->thread, NULL);
    free_server(server);
}
