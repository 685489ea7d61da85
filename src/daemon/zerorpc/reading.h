/* The workers' share of a call: from its pickles to lists of characters. */
#pragma once

#include "daemon/zerorpc/call.h"

/* Unless it fails, a worker ends the call, perhaps before this returns. */
int reading_submit(struct call *call, struct service *service, struct error *e);
