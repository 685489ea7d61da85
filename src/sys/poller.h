/* What the HTTP server's thread waits on: its own sockets, libmicrohttpd's, and a bell. A failure
 * is -1 or NULL, and socket_failure() then says why. */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

enum poller_watch {
    WATCH_INPUT, /* for as long as there is something to read or accept */
    WATCH_END,   /* of a socket that libmicrohttpd reads */
};

struct poller_event {
    void *source;
    bool is_reset;
};
enum { POLLER_MAX_EVENTS = 32 };

struct poller *poller_new(void);
void poller_free(struct poller *poller);

int poller_add(struct poller *poller, int fd, enum poller_watch watch, void *source);
void poller_remove(struct poller *poller, int fd);
/* Shuts one of libmicrohttpd's sockets both ways, so that it notices. */
void poller_cut(struct poller *poller, int fd);

/* For a daemon with MHD_USE_AUTO and no thread. */
int poller_follow(struct poller *poller, struct MHD_Daemon *daemon);
/* Returns how many events there are, perhaps none. -1 milliseconds are for ever. */
int poller_wait(struct poller *poller, struct poller_event events[POLLER_MAX_EVENTS],
                int milliseconds);
/* Lets the daemon do what the last wait found for it. */
void poller_run_daemon(struct poller *poller);

/* Ends this wait or the next. It alone may be called from any thread. */
void poller_ring(struct poller *poller);
