/* What each path does, and who may ask. The server calls these in order. */
#pragma once

#include "daemon/http/call.h"

/* Once the headers are in: finds the route, and checks the method and the token. */
int route_begin(struct call *call, struct error *e);
/* Once the body is in. Either answers, or fills in the call's job, all but `finish`, and returns
 * true. */
bool route_run(struct call *call);
/* After that job's last part, or its failure: writes the response's body, and frees the batch. */
void route_answer(struct call *call, const struct error *failure);
/* Completes the response, which is an error if the report holds one, and reports the call. */
void route_finish(struct call *call);
