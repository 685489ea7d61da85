#include "daemon/zerorpc/endpoint.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zmq.h>

#include "daemon/service/address.h"
#include "daemon/service/listeners.h"

#define SCHEME "tcp://"

enum { LINGER_MS = 1000, MESSAGES_BUFFERED = 4 /* for each client */ };

/* libzmq could open the socket, but it lists the network interfaces first, and aborts the process
 * if a sandbox forbids that. */
static int listen_at(const char *endpoint, struct listener *out, struct error *e)
{
    const char *rest = endpoint;
    if (strncasecmp(endpoint, SCHEME, strlen(SCHEME)) == 0)
        rest += strlen(SCHEME);
    bool anywhere = strncmp(rest, "*:", 2) == 0;
    char text[512];
    snprintf(text, sizeof text, "%s%s", anywhere ? "0.0.0.0" : "", rest + anywhere);
    struct address address;
    if (address_parse(text, &address, e) < 0 || address.path)
        return fail(e, ERR_BAD_OPTION, "'%s' is no endpoint; write it like tcp://127.0.0.1:22268",
                    endpoint);
    return listener_open(out, text, 0, true, e);
}

static bool set_int(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

/* libzmq hangs up without a word on a message past its limit, so that limit is the wider one. */
static bool configure(void *socket, int fd, size_t max_body)
{
    int64_t hard_limit = (int64_t)(2 * max_body + 64 * KIB);
    return zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &hard_limit, sizeof hard_limit) == 0 &&
           set_int(socket, ZMQ_LINGER, LINGER_MS) &&
           set_int(socket, ZMQ_RCVHWM, MESSAGES_BUFFERED) &&
           set_int(socket, ZMQ_TCP_KEEPALIVE, 1) && set_int(socket, ZMQ_USE_FD, fd);
}

int endpoint_open(struct endpoint *endpoint, const char *text, const struct settings *settings,
                  struct error *e)
{
    struct listener listener;
    if (listen_at(text, &listener, e) < 0)
        return -1;
    endpoint->context = zmq_ctx_new();
    endpoint->socket = endpoint->context ? zmq_socket(endpoint->context, ZMQ_ROUTER) : NULL;
    /* With ZMQ_USE_FD, libzmq takes only the scheme from the address. */
    if (!endpoint->socket || !configure(endpoint->socket, listener.fd, settings->max_body) ||
        zmq_bind(endpoint->socket, SCHEME "127.0.0.1:0") < 0) {
        error_format(e, ERR_SYSTEM, "%s: %s", text, zmq_strerror(zmq_errno()));
        close(listener.fd);
        return -1;
    }
    log_info("answering zerorpc on " SCHEME "%s", listener.name);
    if (!listener.is_local)
        log_warning("zerorpc has no authentication: anyone who can reach %s can use it",
                    listener.name);
    return 0;
}

void endpoint_close(struct endpoint *endpoint)
{
    if (endpoint->socket)
        zmq_close(endpoint->socket);
    while (endpoint->context && zmq_ctx_term(endpoint->context) < 0 && zmq_errno() == EINTR)
        continue;
    *endpoint = (struct endpoint){0};
}
