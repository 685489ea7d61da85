/* One HTTP request and its answer, free of libmicrohttpd. */
#pragma once

#include "daemon/http/upload.h"
#include "daemon/service/service.h"

enum { RESPONSE_MAX_HEADERS = 12 };

struct response {
    int status;       /* 0 for 200 */
    const char *type; /* NULL for that of the route */
    struct buffer body;
    struct header {
        const char *name, *value; /* they must last as long as the call */
    } headers[RESPONSE_MAX_HEADERS];
    size_t header_count;
};

/* What the server knows of its own load, for /metrics. */
struct load {
    size_t connections, body_bytes;
    size_t requests; /* whose headers are in, and whose reply is not yet out */
};

struct call {
    struct batch batch; /* first, so that a job is its call */
    struct service *service;
    struct setup *setup;
    const struct load *load;

    /* The request. Headers that it lacks are NULL. */
    const char *method, *path;
    const char *authorization, *origin, *content_encoding;
    struct upload upload;
    const struct route *route;

    struct request request;
    void *context; /* what else its route keeps for the answer, in the request's pool */

    struct response response;
    struct report report; /* a failure in it replaces the response's body */
    char timing[192];
};

static inline void response_add(struct response *response, const char *name, const char *value)
{
    if (response->header_count < RESPONSE_MAX_HEADERS)
        response->headers[response->header_count++] = (struct header){name, value};
}
