/* The OCR server protocol of ALAS: zerorpc over ZeroMQ, on a thread of its own. */
#pragma once

#include "base/error.h"

struct service;

/* Binds an endpoint such as tcp://127.0.0.1:22268 and starts answering. Its threads inherit the
 * caller's signal mask. */
struct zerorpc *zerorpc_start(struct service *service, const char *endpoint, struct error *e);
/* Takes no more calls, waits for the accepted ones and sends their replies. Call it before the
 * service is freed. NULL is allowed. */
void zerorpc_stop(struct zerorpc *server);
