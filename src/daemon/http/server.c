#include "daemon/http/server.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/http/exchange.h"
#include "sys/clock.h"

enum { ACCEPTS_PER_TURN = 32 };

/* When the daemon stops, uploads that are under way get this long to end and be served. */
#define UPLOAD_GRACE_SECONDS 2.0
/* And a client whose last answer is this recent may well be sending its next request. */
#define NEXT_REQUEST_SECONDS 0.5

/* An event's source is a listener or a connection. */
struct http {
    struct gateway gateway;
    struct listeners *listeners;
    struct MHD_Daemon *daemon;
    struct poller *poller;
    _Atomic bool must_stop;
    pthread_t thread;
    double grace_ends, closed_at; /* times of the stop, or 0 */
    _Atomic double busy_since;    /* 0 while it waits */
};

static void pause_if_short(const struct socket_failure why)
{
    if (!why.is_shortage)
        return;
    log_warning("cannot accept a connection: %s", why.text);
    usleep(50 * 1000); /* the listener stays readable, and the loop would spin */
}

static void accept_clients(struct http *server, const struct listener *listener, int most)
{
    struct connections *all = &server->gateway.connections;
    for (int i = 0; i < most; i++) {
        struct sockaddr_storage client = {0};
        socklen_t size = sizeof client;
        int fd = socket_accept(listener->fd, &client, &size);
        if (fd < 0) {
            pause_if_short(socket_failure());
            return;
        }
        if (connections_admit(all, fd)) {
            all->arriving++;
            MHD_add_connection(server->daemon, fd, (struct sockaddr *)&client, size);
        } else {
            socket_close(fd);
        }
    }
}

static void begin_to_stop(struct http *server)
{
    server->gateway.refuses_new = true;
    server->grace_ends = clock_seconds() + UPLOAD_GRACE_SECONDS;
    /* systemd keeps its sockets open, so new clients can wait there for the next daemon. */
    for (size_t i = 0; server->listeners->inherited && i < server->listeners->count; i++)
        poller_remove(server->poller, server->listeners->items[i].fd);
}

static void handle_event(struct http *server, const struct poller_event *event)
{
    void *source = event->source;
    for (size_t i = 0; i < server->listeners->count; i++) {
        if (source == &server->listeners->items[i]) {
            accept_clients(server, source, ACCEPTS_PER_TURN);
            return;
        }
    }
    connection_notice(&server->gateway.connections, source, event->is_reset);
}

static int milliseconds_to_wait(struct http *server)
{
    MHD_UNSIGNED_LONG_LONG wanted;
    double until = server->gateway.connections.next_sweep;
    if (server->gateway.refuses_new)
        until = MIN(until, clock_seconds() + NEXT_REQUEST_SECONDS / 10);
    double wait = ceil((until - clock_seconds()) * 1e3);
    if (MHD_get_timeout(server->daemon, &wanted) == MHD_YES)
        wait = MIN(wait, (double)wanted);
    return isinf(wait) ? -1 : (int)MAX(wait, 0);
}

static bool has_work(const struct gateway *gateway)
{
    return !gateway->refuses_new || gateway->connections.in_phase[PHASE_WORKING] > 0 ||
           (!gateway->refuses_begun && gateway->load.requests > 0);
}

/* Closing a listener resets the clients that wait in it, so they are let in first. */
static void stop_listening(struct http *server)
{
    struct listeners *listeners = server->listeners;
    for (size_t i = 0; !listeners->inherited && i < listeners->count; i++) {
        poller_remove(server->poller, listeners->items[i].fd);
        accept_clients(server, &listeners->items[i], SOMAXCONN);
    }
    listeners_close(listeners);
    server->closed_at = clock_seconds();
}

/* Whether a client would miss its answer, or its refusal, if the connections were closed now. */
static bool is_awaited(const struct http *server, double now)
{
    const struct connections *all = &server->gateway.connections;
    if (all->arriving + all->in_phase[PHASE_WORKING] + all->in_phase[PHASE_SENDING] > 0)
        return true;
    if (now > MAX(server->grace_ends, server->closed_at + NEXT_REQUEST_SECONDS))
        return false;
    for (const struct connection *c = all->first; c; c = c->next)
        if (c->phase == PHASE_IDLE ? now < c->since + NEXT_REQUEST_SECONDS
                                   : c->phase != PHASE_CLOSING)
            return true;
    return false;
}

static bool is_done(struct http *server)
{
    if (server->closed_at == 0 && !has_work(&server->gateway))
        stop_listening(server);
    return server->closed_at > 0 && !is_awaited(server, clock_seconds());
}

static void *serve(void *context)
{
    struct http *server = context;
    struct gateway *gateway = &server->gateway;
    while (!is_done(server)) {
        struct poller_event events[POLLER_MAX_EVENTS];
        int wait = milliseconds_to_wait(server);
        server->busy_since = 0;
        int count = poller_wait(server->poller, events, wait);
        double now = clock_seconds();
        server->busy_since = now;
        for (int i = 0; i < count; i++)
            handle_event(server, &events[i]);
        if (server->must_stop && !gateway->refuses_new)
            begin_to_stop(server);
        exchange_resume_finished(gateway);
        gateway->refuses_begun = gateway->refuses_new && now >= server->grace_ends;
        poller_run_daemon(server->poller);
        gateway->connections.arriving = 0;
        connections_sweep(&gateway->connections, now);
    }
    return NULL;
}

static bool open_poller(struct http *server)
{
    server->poller = server->gateway.connections.poller = poller_new();
    if (!server->poller)
        return false;
    for (size_t i = 0; i < server->listeners->count; i++) {
        struct listener *listener = &server->listeners->items[i];
        if (poller_add(server->poller, listener->fd, WATCH_INPUT, listener) < 0)
            return false;
    }
    server->daemon = exchange_start(&server->gateway);
    return server->daemon && poller_follow(server->poller, server->daemon) == 0;
}

static int start(struct http *server, struct error *e)
{
    if (!open_poller(server))
        return fail(e, ERR_SYSTEM, "%s", socket_failure().text);
    int code = pthread_create(&server->thread, NULL, serve, server);
    return code ? fail(e, ERR_SYSTEM, "%s", strerror(code)) : 0;
}

static void free_server(struct http *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    connections_free(&server->gateway.connections);
    poller_free(server->poller);
    free(server);
}

struct http *http_start(struct service *service, struct listeners *listeners, struct error *e)
{
    struct http *server = calloc(1, sizeof *server);
    if (!server) {
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    server->gateway.connections.service = service;
    server->listeners = listeners;
    if (start(server, e) == 0)
        return server;
    error_prefix(e, "cannot start the HTTP server");
    free_server(server);
    return NULL;
}

void http_stop(struct http *server)
{
    if (!server)
        return;
    server->must_stop = true;
    poller_ring(server->poller);
    pthread_join(server->thread, NULL);
    /* The worker that finished the last job may not have rung the bell yet. */
    service_drain(server->gateway.connections.service);
    service_wait(server->gateway.connections.service);
    free_server(server);
}

double http_busy_for(const struct http *server)
{
    double since = server->busy_since;
    return since > 0 ? clock_seconds() - since : 0;
}
