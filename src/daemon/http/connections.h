/* The open connections and their deadlines, which libmicrohttpd does not keep: its one timeout
 * starts anew with every byte. All of this belongs to the I/O thread. */
#pragma once

#include "daemon/http/call.h"
#include "daemon/service/listeners.h"
#include "sys/poller.h"

enum phase {
    PHASE_IDLE,      /* between requests */
    PHASE_RECEIVING, /* from the accept, or from a later request's first line */
    PHASE_WORKING,
    PHASE_SENDING,
    PHASE_CLOSING,   /* libmicrohttpd has yet to notice */
    PHASE_LINGERING, /* refused; the rest of its upload is thrown away, so that it gets the reply */
    PHASE_COUNT
};

struct connection {
    struct connection *previous, *next;
    int fd;
    enum phase phase;
    double since, deadline;
    bool path_has_nul;
    bool has_sent_all;   /* it has closed, or at least its sending half */
    bool is_gone;        /* it was reset, so no answer can reach it */
    struct buffer query; /* of the request that is coming in */
    struct job *job;     /* in PHASE_WORKING */
    char client[ADDRESS_TEXT_BYTES];
};

/* Start from {0}, with `service` and `poller` set. */
struct connections {
    struct service *service;
    struct poller *poller; /* gets each socket, with its connection as the source */
    struct connection *first;
    size_t in_phase[PHASE_COUNT];
    size_t arriving;   /* given to libmicrohttpd, which since 1.0 tells of them only when it runs */
    double next_sweep; /* no deadline lies before it */
};

/* It starts in PHASE_RECEIVING. Its socket stays the caller's. NULL if memory has run out. */
struct connection *connection_add(struct connections *all, int fd);
void connection_remove(struct connections *all, struct connection *connection);
/* Moves on to a phase, with that phase's deadline. */
void connection_enter(struct connections *all, struct connection *connection, enum phase phase);

/* Answers past libmicrohttpd, which cannot do so in the middle of an upload. The caller then
 * closes the socket; a copy of it lingers. */
void connections_hang_up(struct connections *all, int fd, const struct response *response);
/* Takes what the poller says of its socket. */
void connection_notice(struct connections *all, struct connection *connection, bool is_reset);

/* Those that libmicrohttpd is serving. */
size_t connections_count(const struct connections *all);
/* Whether a new one may stay; if need be, an old one is closed for it. If not, it has been
 * answered. */
bool connections_admit(struct connections *all, int fd);
/* Ends those that are past their deadline. */
void connections_sweep(struct connections *all, double now);
/* Closes the lingering ones. The others must be gone. */
void connections_free(struct connections *all);
