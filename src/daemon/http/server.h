/* The HTTP front end: one thread for all sockets. */
#pragma once

#include "daemon/service/listeners.h"
#include "daemon/service/service.h"

/* The listeners must last until http_stop, which closes them. SIGPIPE must be ignored. */
struct http *http_start(struct service *service, struct listeners *listeners, struct error *e);
/* Answers new requests with 503 until those in progress have had their replies, then drains the
 * service and frees the server. Takes NULL too. */
void http_stop(struct http *server);
/* For how many seconds the thread has not been back to wait for its sockets. */
double http_busy_for(const struct http *server);
