/* In place of this folder, on Windows. */
#include "daemon/zerorpc/router.h"

struct zerorpc *zerorpc_start(struct service *service, const char *endpoint, struct error *e)
{
    (void)service, (void)endpoint;
    error_format(e, ERR_BAD_CONFIG,
                 "zerorpc is served on Linux only; here, ALAS can use the Python package");
    return NULL;
}

void zerorpc_stop(struct zerorpc *server)
{
    (void)server;
}
