/* In place of this folder, in a program without ZeroMQ. */
#include "daemon/zerorpc/router.h"

struct zerorpc *zerorpc_start(struct service *service, const char *endpoint, struct error *e)
{
    (void)service, (void)endpoint;
    error_format(e, ERR_BAD_CONFIG,
                 "zerorpc is served on Linux only, by a build from source with libzmq3-dev and "
                 "libmsgpack-dev; here, ALAS can use the Python package");
    return NULL;
}

void zerorpc_stop(struct zerorpc *server)
{
    (void)server;
}
