#include "sys/poller.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The events of the bell and the daemon have no source. */
struct poller {
    int epoll, bell;
    struct MHD_Daemon *daemon;
};

static int watch_for(struct poller *poller, int fd, uint32_t events, void *source)
{
    struct epoll_event event = {.events = events, .data.ptr = source};
    return epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd, &event);
}

struct poller *poller_new(void)
{
    struct poller *poller = calloc(1, sizeof *poller);
    if (!poller)
        return NULL;
    poller->epoll = epoll_create1(EPOLL_CLOEXEC);
    poller->bell = eventfd(0, EFD_CLOEXEC);
    /* An edge for each write saves reading the bell. */
    if (poller->epoll >= 0 && poller->bell >= 0 &&
        watch_for(poller, poller->bell, EPOLLIN | EPOLLET, NULL) == 0)
        return poller;
    poller_free(poller);
    return NULL;
}

void poller_free(struct poller *poller)
{
    if (poller && poller->epoll >= 0)
        close(poller->epoll);
    if (poller && poller->bell >= 0)
        close(poller->bell);
    free(poller);
}

int poller_add(struct poller *poller, int fd, enum poller_watch watch, void *source)
{
    return watch_for(poller, fd, watch == WATCH_END ? EPOLLRDHUP | EPOLLET : EPOLLIN, source);
}

void poller_remove(struct poller *poller, int fd)
{
    epoll_ctl(poller->epoll, EPOLL_CTL_DEL, fd, NULL);
}

void poller_cut(struct poller *poller, int fd)
{
    (void)poller;
    shutdown(fd, SHUT_RDWR);
}

int poller_follow(struct poller *poller, struct MHD_Daemon *daemon)
{
    const union MHD_DaemonInfo *info = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD);
    poller->daemon = daemon;
    return info ? watch_for(poller, info->epoll_fd, EPOLLIN, NULL) : -1;
}

int poller_wait(struct poller *poller, struct poller_event events[POLLER_MAX_EVENTS],
                int milliseconds)
{
    struct epoll_event ready[POLLER_MAX_EVENTS];
    int count = 0, found = epoll_wait(poller->epoll, ready, POLLER_MAX_EVENTS, milliseconds);
    for (int i = 0; i < found; i++)
        if (ready[i].data.ptr)
            events[count++] =
                (struct poller_event){ready[i].data.ptr, ready[i].events & (EPOLLERR | EPOLLHUP)};
    return count;
}

void poller_run_daemon(struct poller *poller)
{
    MHD_run(poller->daemon);
}

void poller_ring(struct poller *poller)
{
    eventfd_write(poller->bell, 1);
}
