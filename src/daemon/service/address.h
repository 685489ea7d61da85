/* The forms of the `listen` setting. */
#pragma once

#include "base/error.h"

struct address {
    const char *path; /* of a Unix socket, in the parsed text; NULL for TCP */
    char host[256], port[6];
};

/* Takes HOST:PORT, [IPv6]:PORT, unix:PATH, or a bare PORT, which is on loopback. */
int address_parse(const char *text, struct address *out, struct error *e);
