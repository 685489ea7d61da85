#include "daemon/http/server.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/http/exchange.h"
#include "sys/clock.h"

enum { EVENTS_PER_TURN = 32, ACCEPTS_PER_TURN = 32 };

/* When the daemon stops, uploads that are under way get this long to end and be served. */
#define UPLOAD_GRACE_SECONDS 2.0

/* An epoll event points to a listener, `stop`, the bell, `daemon` or a connection. */
struct http {
    struct gateway gateway;
    struct listeners listeners;
    struct MHD_Daemon *daemon;
    int epoll, stop;
    pthread_t thread;
    double grace_ends;
    _Atomic double busy_since; /* 0 while it waits */
};

static void accept_clients(struct http *server, const struct listener *listener)
{
    struct connections *all = &server->gateway.connections;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        struct sockaddr_storage client = {0};
        socklen_t size = sizeof client;
        int fd =
            accept4(listener->fd, (struct sockaddr *)&client, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS)) {
            log_warning("cannot accept a connection: %s", strerror(errno));
            usleep(50 * 1000); /* the listener stays readable, and the loop would spin */
        }
        if (fd < 0)
            return;
        if (connections_admit(all, fd)) {
            all->arriving++;
            MHD_add_connection(server->daemon, fd, (struct sockaddr *)&client, size);
        } else {
            close(fd);
        }
    }
}

static void begin_to_stop(struct http *server)
{
    server->gateway.refuses_new = true;
    server->grace_ends = clock_seconds() + UPLOAD_GRACE_SECONDS;
    epoll_ctl(server->epoll, EPOLL_CTL_DEL, server->stop, NULL);
    /* systemd keeps its sockets open, so new clients can wait there for the next daemon. */
    for (size_t i = 0; server->listeners.inherited && i < server->listeners.count; i++)
        epoll_ctl(server->epoll, EPOLL_CTL_DEL, server->listeners.items[i].fd, NULL);
}

static void handle_event(struct http *server, const struct epoll_event *event)
{
    void *source = event->data.ptr;
    for (size_t i = 0; i < server->listeners.count; i++) {
        if (source == &server->listeners.items[i]) {
            accept_clients(server, source);
            return;
        }
    }
    if (source == &server->stop)
        begin_to_stop(server);
    else if (source == &server->gateway.bell)
        exchange_resume_finished(&server->gateway);
    else if (source != &server->daemon)
        connection_notice(&server->gateway.connections, source, event->events);
}

static int milliseconds_to_wait(struct http *server)
{
    MHD_UNSIGNED_LONG_LONG wanted;
    double until = server->gateway.connections.next_sweep;
    if (server->gateway.refuses_new && !server->gateway.refuses_begun)
        until = MIN(until, server->grace_ends);
    double wait = ceil((until - clock_seconds()) * 1e3);
    if (MHD_get_timeout(server->daemon, &wanted) == MHD_YES)
        wait = MIN(wait, (double)wanted);
    return isinf(wait) ? -1 : (int)MAX(wait, 0);
}

static bool is_done(const struct gateway *gateway)
{
    const size_t *in_phase = gateway->connections.in_phase;
    return gateway->refuses_new && in_phase[PHASE_WORKING] + in_phase[PHASE_SENDING] == 0 &&
           (gateway->refuses_begun || gateway->load.requests == 0);
}

static void *serve(void *context)
{
    struct http *server = context;
    struct gateway *gateway = &server->gateway;
    while (!is_done(gateway)) {
        struct epoll_event events[EVENTS_PER_TURN];
        int wait = milliseconds_to_wait(server);
        server->busy_since = 0;
        int count = epoll_wait(server->epoll, events, EVENTS_PER_TURN, wait);
        double now = clock_seconds();
        server->busy_since = now;
        for (int i = 0; i < count; i++)
            handle_event(server, &events[i]);
        gateway->refuses_begun = gateway->refuses_new && now >= server->grace_ends;
        MHD_run(server->daemon);
        gateway->connections.arriving = 0;
        connections_sweep(&gateway->connections, now);
    }
    return NULL;
}

static int watch(struct http *server, int fd, void *source)
{
    /* An edge for each write saves reading the bell. */
    uint32_t trigger = fd == server->gateway.bell ? EPOLLET : 0;
    struct epoll_event event = {.events = EPOLLIN | trigger, .data.ptr = source};
    return epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd, &event);
}

/* On failure errno says why. */
static int start(struct http *server)
{
    server->epoll = server->gateway.connections.epoll = epoll_create1(EPOLL_CLOEXEC);
    server->stop = eventfd(0, EFD_CLOEXEC);
    server->gateway.bell = eventfd(0, EFD_CLOEXEC);
    if (server->epoll < 0 || server->stop < 0 || server->gateway.bell < 0 ||
        watch(server, server->stop, &server->stop) < 0 ||
        watch(server, server->gateway.bell, &server->gateway.bell) < 0)
        return -1;
    for (size_t i = 0; i < server->listeners.count; i++)
        if (watch(server, server->listeners.items[i].fd, &server->listeners.items[i]) < 0)
            return -1;
    server->daemon = exchange_start(&server->gateway);
    if (!server->daemon ||
        watch(server, MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
              &server->daemon) < 0)
        return -1;
    errno = pthread_create(&server->thread, NULL, serve, server);
    return errno ? -1 : 0;
}

static void free_server(struct http *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    connections_free(&server->gateway.connections);
    const int descriptors[] = {server->epoll, server->stop, server->gateway.bell};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free(server);
}

struct http *http_start(struct service *service, const struct listeners *listeners, struct error *e)
{
    struct http *server = calloc(1, sizeof *server);
    if (!server) {
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    server->gateway.connections.service = service;
    server->listeners = *listeners;
    if (start(server) == 0)
        return server;
    error_format(e, ERR_SYSTEM, "cannot start the HTTP server: %s", strerror(errno));
    free_server(server);
    return NULL;
}

void http_stop(struct http *server)
{
    if (!server)
        return;
    eventfd_write(server->stop, 1);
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
