/* The listening sockets: those that systemd passed, or else those that the settings name. */
#pragma once

#include <sys/socket.h>

#include "service/settings.h"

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

/* On failure none is left open. */
int listeners_open(struct listeners *out, const struct settings *settings, struct error *e);
/* Also removes the files of the Unix sockets that listeners_open made. */
void listeners_close(struct listeners *listeners);

/* "127.0.0.1:80", "[::1]:80" or "unix:PATH". The storage must have been zeroed. */
void socket_name(const struct sockaddr_storage *address, char out[ADDRESS_TEXT_BYTES]);
