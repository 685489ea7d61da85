/* The methods of ALAS's OCRServer, and their arguments. */
#pragma once

#include "daemon/zerorpc/rpc_call.h"

/* Answers at once, or hands the call to the workers. */
void call_start(struct rpc_call *call, struct service *service, struct alphabets *alphabets);
