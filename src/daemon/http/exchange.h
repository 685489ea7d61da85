/* libmicrohttpd's side of a request: takes the headers and the body in, suspends the connection
 * while a worker has the job, and sends the response. */
#pragma once

#include <microhttpd.h>

#include "daemon/http/connections.h"

/* The state that all requests share. It belongs to the I/O thread. */
struct gateway {
    struct connections connections;
    struct load load;
    bool refuses_new;   /* requests whose headers arrive from now on */
    bool refuses_begun; /* and those whose body is still on its way */

    /* But for these: a worker adds the exchange whose job is done, then rings the poller. */
    struct exchange *_Atomic finished;
};

/* It has no socket to listen on and no thread: give it connections, and run it. */
struct MHD_Daemon *exchange_start(struct gateway *gateway);
/* Call it after each wait; the next run sends their responses. */
void exchange_resume_finished(struct gateway *gateway);
