#include "daemon/service/listeners.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/service/address.h"
#include "daemon/service/systemd.h"

#define UNIX_PREFIX "unix:"

void socket_name(const struct sockaddr_storage *address, char out[ADDRESS_TEXT_BYTES])
{
    const struct sockaddr_in *v4 = (const void *)address;
    const struct sockaddr_in6 *v6 = (const void *)address;
    const struct sockaddr_un *local = (const void *)address;
    char host[INET6_ADDRSTRLEN];
    if (address->ss_family == AF_INET)
        snprintf(out, ADDRESS_TEXT_BYTES, "%s:%u",
                 inet_ntop(AF_INET, &v4->sin_addr, host, sizeof host), ntohs(v4->sin_port));
    else if (address->ss_family == AF_INET6)
        snprintf(out, ADDRESS_TEXT_BYTES, "[%s]:%u",
                 inet_ntop(AF_INET6, &v6->sin6_addr, host, sizeof host), ntohs(v6->sin6_port));
    else
        snprintf(out, ADDRESS_TEXT_BYTES, UNIX_PREFIX "%.*s", (int)sizeof local->sun_path,
                 local->sun_path);
}

static bool is_loopback(const char *name)
{
    return strncmp(name, "127.", 4) == 0 || strncmp(name, "[::1]", 5) == 0 ||
           strncmp(name, "[::ffff:127.", 12) == 0;
}

static void switch_on(int fd, int level, int option, bool on)
{
    setsockopt(fd, level, option, (const void *)&(int){on}, sizeof(int));
}

static void describe(struct listener *l, int fd)
{
    struct sockaddr_storage address = {0};
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    *l = (struct listener){.fd = fd, .is_unix = address.ss_family == AF_UNIX};
    socket_name(&address, l->name);
    l->is_local = l->is_unix || is_loopback(l->name);
    if (!l->is_unix) /* accepted sockets inherit it */
        switch_on(fd, IPPROTO_TCP, TCP_NODELAY, true);
}

static int fail_socket(int fd, struct error *e)
{
    const struct socket_failure why = socket_failure();
    error_format(e, ERR_SYSTEM, "%s%s", why.text,
                 why.address_is_taken ? "; stop what uses it, or choose another address" : "");
    if (fd >= 0)
        socket_close(fd);
    return -1;
}

static int listen_unix(const char *path, int mode, struct error *e)
{
    int fd = socket_listen_unix(path, mode);
    return fd < 0 ? fail_socket(fd, e) : fd;
}

static int listen_at(const struct addrinfo *where, bool alone, struct error *e)
{
    int fd = socket_open_tcp(where->ai_family);
    if (fd < 0)
        return fail_socket(fd, e);
    if (where->ai_family == AF_INET6)
        switch_on(fd, IPPROTO_IPV6, IPV6_V6ONLY, !alone);
    if (bind(fd, where->ai_addr, where->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
        return fail_socket(fd, e);
    return fd;
}

/* Of a name's addresses, the first IPv4 one is taken if there is one. */
static int listen_tcp(const struct address *address, bool alone, struct error *e)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int code = getaddrinfo(address->host, address->port, &hints, &found);
    if (code != 0)
        return fail(e, ERR_SYSTEM, "%s", gai_strerror(code));
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    int fd = listen_at(chosen->ai_family == AF_INET ? chosen : found, alone, e);
    freeaddrinfo(found);
    return fd;
}

int listener_open(struct listener *out, const char *text, int mode, bool alone, struct error *e)
{
    struct address address;
    if (address_parse(text, &address, e) < 0)
        return -1;
    int fd = address.path ? listen_unix(address.path, mode, e) : listen_tcp(&address, alone, e);
    if (fd < 0)
        return fail_in(e, "cannot listen on %s", text);
    describe(out, fd);
    return 0;
}

static int open_named(struct listeners *out, const struct settings *settings, struct error *e)
{
    const struct text_list *list = &settings->listen;
    for (; out->count < list->count; out->count++)
        if (listener_open(&out->items[out->count], list->items[out->count], settings->socket_mode,
                          list->count == 1, e) < 0)
            return -1;
    return 0;
}

static int adopt(struct listeners *out, int count, struct error *e)
{
    for (int fd = SYSTEMD_FIRST_SOCKET; fd < SYSTEMD_FIRST_SOCKET + count; fd++) {
        if (!socket_adopt(fd))
            return fail(e, ERR_BAD_CONFIG,
                        "systemd passed something other than a listening socket; the socket unit "
                        "needs ListenStream= and Accept=no");
        describe(&out->items[out->count++], fd);
    }
    return 0;
}

int listeners_open(struct listeners *out, const struct settings *settings, struct error *e)
{
    int passed = systemd_socket_count();
    *out = (struct listeners){.inherited = passed > 0};
    if ((passed ? (size_t)passed : settings->listen.count) > LISTENERS_MAX)
        return fail(e, ERR_BAD_CONFIG, "listen: there can be at most %d addresses", LISTENERS_MAX);
    int status = passed ? adopt(out, passed, e) : open_named(out, settings, e);
    if (status < 0)
        listeners_close(out);
    return status;
}

void listeners_close(struct listeners *listeners)
{
    for (const struct listener *l = listeners->items; l < listeners->items + listeners->count;
         l++) {
        if (l->is_unix && !listeners->inherited)
            unlink(l->name + strlen(UNIX_PREFIX));
        socket_close(l->fd);
    }
    listeners->count = 0;
}
