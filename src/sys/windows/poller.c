/* On select(), which is all that libmicrohttpd offers to another's loop here. */
#include "sys/poller.h"

#include "sys/sockets.h"

struct watched {
    SOCKET socket;
    enum poller_watch watch;
    void *source;
    bool is_cut;
    bool is_ours; /* in this wait: the daemon is not looking at it, as while a worker has its job */
    bool is_seen; /* it was readable meanwhile, and will stay so until the daemon is back */
};

struct poller {
    SOCKET bell; /* on loopback, and connected to itself, so that no one else can ring it */
    struct MHD_Daemon *daemon;
    fd_set readable, writable, failed;
    size_t count;
    struct watched items[FD_SETSIZE - 2]; /* the rest are the bell and the daemon's own */
};

struct poller *poller_new(void)
{
    struct poller *poller = calloc(1, sizeof *poller);
    if (!poller)
        return NULL;
    struct sockaddr_in loopback = {.sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&loopback;
    const SOCKET bell = poller->bell = socket(AF_INET, SOCK_DGRAM, 0);
    if (bell != INVALID_SOCKET && bind(bell, address, sizeof loopback) == 0 &&
        getsockname(bell, address, &(int){sizeof loopback}) == 0 &&
        connect(bell, address, sizeof loopback) == 0 &&
        ioctlsocket(bell, FIONBIO, &(u_long){1}) == 0)
        return poller;
    const int cause = WSAGetLastError();
    poller_free(poller);
    WSASetLastError(cause);
    return NULL;
}

void poller_free(struct poller *poller)
{
    if (poller && poller->bell != INVALID_SOCKET)
        closesocket(poller->bell);
    free(poller);
}

int poller_add(struct poller *poller, int fd, enum poller_watch watch, void *source)
{
    if (poller->count == COUNT_OF(poller->items)) {
        WSASetLastError(WSAEMFILE);
        return -1;
    }
    poller->items[poller->count++] =
        (struct watched){.socket = fd, .watch = watch, .source = source};
    return 0;
}

static struct watched *find(struct poller *poller, SOCKET socket)
{
    for (size_t i = 0; i < poller->count; i++)
        if (poller->items[i].socket == socket)
            return &poller->items[i];
    return NULL;
}

void poller_remove(struct poller *poller, int fd)
{
    struct watched *w = find(poller, fd);
    if (w)
        *w = poller->items[--poller->count];
}

/* select() says nothing of a socket's own shutdown, so the next wait passes it off as ready. */
void poller_cut(struct poller *poller, int fd)
{
    struct watched *w = find(poller, fd);
    if (w)
        w->is_cut = true;
    shutdown(fd, SD_BOTH);
}

int poller_follow(struct poller *poller, struct MHD_Daemon *daemon)
{
    poller->daemon = daemon;
    return 0;
}

/* Returns whether a socket that was cut is still open. */
static bool fill_sets(struct poller *p)
{
    FD_ZERO(&p->readable);
    FD_ZERO(&p->writable);
    FD_ZERO(&p->failed);
    FD_SET(p->bell, &p->readable);
    MHD_get_fdset(p->daemon, &p->readable, &p->writable, &p->failed, NULL);
    bool any_cut = false;
    for (struct watched *w = p->items; w < p->items + p->count; w++) {
        w->is_ours = !FD_ISSET(w->socket, &p->readable) && !FD_ISSET(w->socket, &p->writable);
        w->is_seen &= w->is_ours;
        any_cut |= w->is_cut && !w->is_ours;
        if (w->is_ours && !w->is_seen)
            FD_SET(w->socket, &p->readable);
    }
    return any_cut;
}

/* The daemon sees an orderly end by itself, so only a reset is an event. */
static bool has_event(struct watched *w)
{
    if (w->watch == WATCH_INPUT)
        return true;
    w->is_seen = true;
    int status = recv(w->socket, &(char){0}, 1, MSG_PEEK);
    if (status == 0) /* Wine tells of a reset only to a sender */
        status = send(w->socket, "", 0, 0);
    return status < 0 && WSAGetLastError() != WSAEWOULDBLOCK;
}

int poller_wait(struct poller *p, struct poller_event events[POLLER_MAX_EVENTS], int milliseconds)
{
    if (fill_sets(p))
        milliseconds = 0;
    struct timeval span = {milliseconds / 1000, milliseconds % 1000 * 1000};
    /* If it fails, all stay in the sets and are tried; none blocks. */
    if (select(0, &p->readable, &p->writable, &p->failed, milliseconds < 0 ? NULL : &span) < 0) {
        FD_ZERO(&p->failed);
        Sleep(10);
    }
    while (FD_ISSET(p->bell, &p->readable) && recv(p->bell, &(char){0}, 1, 0) > 0)
        continue;
    int count = 0;
    for (struct watched *w = p->items; w < p->items + p->count; w++) {
        if (w->is_cut)
            FD_SET(w->socket, &p->failed);
        if (w->is_ours && count < POLLER_MAX_EVENTS && FD_ISSET(w->socket, &p->readable) &&
            has_event(w))
            events[count++] = (struct poller_event){w->source, w->watch == WATCH_END};
        /* Else the daemon, on resuming, would read a client's half-close and drop the reply. */
        if (w->is_ours)
            FD_CLR(w->socket, &p->readable);
    }
    return count;
}

void poller_run_daemon(struct poller *poller)
{
    MHD_run_from_select(poller->daemon, &poller->readable, &poller->writable, &poller->failed);
}

void poller_ring(struct poller *poller)
{
    send(poller->bell, "", 1, 0);
}
