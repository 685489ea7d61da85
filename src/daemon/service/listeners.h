/* The listening sockets: those that systemd passed, or else those that the settings name. */
#pragma once

#include "daemon/service/settings.h"
#include "sys/sockets.h"

enum { LISTENERS_MAX = 16, ADDRESS_TEXT_BYTES = 128 };

struct listener {
    int fd;
    char name[ADDRESS_TEXT_BYTES]; /* in the form of the `listen` setting, with the real port */
    bool is_unix, is_local;        /* local: only this machine can connect */
};

struct listeners {
    struct listener items[LISTENERS_MAX];
    size_t count;
    bool inherited;
};

/* One non-blocking socket, at an address as address_parse takes it. `mode` is for a Unix socket.
 * If it is `alone`, [::] takes IPv4 too; else it leaves that to a 0.0.0.0 beside it. */
int listener_open(struct listener *out, const char *text, int mode, bool alone, struct error *e);

/* On failure none is left open. */
int listeners_open(struct listeners *out, const struct settings *settings, struct error *e);
/* Also removes the files of the Unix sockets that listeners_open made. */
void listeners_close(struct listeners *listeners);

/* "127.0.0.1:80", "[::1]:80" or "unix:PATH". The storage must have been zeroed. */
void socket_name(const struct sockaddr_storage *address, char out[ADDRESS_TEXT_BYTES]);
