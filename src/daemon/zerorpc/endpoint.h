/* The ZeroMQ socket that calls arrive on. */
#pragma once

#include "daemon/service/settings.h"

struct endpoint {
    void *context, *socket;
};

/* Binds tcp://HOST:PORT or HOST:PORT; the host * is every IPv4 interface. Call endpoint_close
 * afterwards, also on failure. */
int endpoint_open(struct endpoint *endpoint, const char *text, const struct settings *settings,
                  struct error *e);
/* Gives the last replies a moment to leave. */
void endpoint_close(struct endpoint *endpoint);
