#include "zerorpc/endpoint.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zmq.h>

#include "service/address.h"

#define SCHEME "tcp://"

enum { LINGER_MS = 1000, MESSAGES_BUFFERED = 4 /* for each client */ };

static int parse_endpoint(const char *text, struct address *out, struct error *e)
{
    bool has_scheme = strncasecmp(text, SCHEME, strlen(SCHEME)) == 0;
    if (address_parse(text + (has_scheme ? strlen(SCHEME) : 0), out, e) < 0 || out->path)
        return fail(e, ERR_BAD_OPTION, "'%s' is no endpoint; write it like tcp://127.0.0.1:22268",
                    text);
    if (strcmp(out->host, "*") == 0)
        snprintf(out->host, sizeof out->host, "0.0.0.0");
    return 0;
}

/* libzmq could do this, but it lists the network interfaces first, and aborts the process if a
 * sandbox forbids that. Of a name's addresses, ALAS can reach only the IPv4 one. */
static int listen_at(const struct address *address, struct error *e)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    hints.ai_family = strchr(address->host, ':') ? AF_INET6 : AF_INET;
    int code = getaddrinfo(address->host, address->port, &hints, &found);
    if (code != 0)
        return fail(e, ERR_SYSTEM, "%s", gai_strerror(code));
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0) {
        error_format(e, ERR_SYSTEM, "%s%s", strerror(errno),
                     errno == EADDRINUSE ? "; is ALAS's own StartOcrServer on?" : "");
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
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

static void announce(void *socket)
{
    char name[128] = "";
    zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, name, &(size_t){sizeof name});
    log_info("answering zerorpc on %s", name);
    if (!strstr(name, "//127.") && !strstr(name, "//[::1]"))
        log_warning("zerorpc has no authentication: anyone who can reach %s can use it", name);
}

int endpoint_open(struct endpoint *endpoint, const char *text, const struct settings *settings,
                  struct error *e)
{
    struct address address;
    if (parse_endpoint(text, &address, e) < 0)
        return -1;
    int fd = listen_at(&address, e);
    if (fd < 0)
        return fail_in(e, "cannot listen on %s", text);
    endpoint->context = zmq_ctx_new();
    endpoint->socket = endpoint->context ? zmq_socket(endpoint->context, ZMQ_ROUTER) : NULL;
    /* With ZMQ_USE_FD, libzmq takes only the scheme from the address. */
    if (!endpoint->socket || !configure(endpoint->socket, fd, settings->max_body) ||
        zmq_bind(endpoint->socket, SCHEME "127.0.0.1:0") < 0) {
        error_format(e, ERR_SYSTEM, "%s: %s", text, zmq_strerror(zmq_errno()));
        close(fd);
        return -1;
    }
    announce(endpoint->socket);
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
