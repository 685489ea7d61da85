/* The workers' share of a call: from its pickles to lists of characters. */
#pragma once

#include "daemon/zerorpc/rpc_call.h"

/* Unless it fails, a worker ends the call, perhaps before this returns. */
int recognition_submit(struct rpc_call *call, struct service *service, struct error *e);
