/* One call of a client, from its message to its reply. */
#pragma once

#include "daemon/service/service.h"
#include "daemon/zerorpc/alphabets.h"
#include "daemon/zerorpc/event.h"

/* What a method makes of its images, and how its result is nested. */
enum nesting { READ_LINE, READ_LINES, READ_PAGE, READ_NOTHING };

struct rpc_call {
    struct batch batch; /* first, so that a job is its call */

    /* The server sets these. The message's bytes must outlive the call. */
    struct client_id client;
    struct setup *setup;
    struct event event;
    /* Called once, from any thread, when `reply` and `report` are complete. */
    void (*done)(struct rpc_call *call);

    struct buffer reply;
    struct report report;

    /* For recognition.c. */
    enum nesting nesting;
    const struct model *model;
    struct ocr_options options;
    const msgpack_object *images;
    size_t image_count;
    struct image page; /* its lines are views of it */
    bool page_too_small;
    struct pool pool;
};

/* Ends it with the failure that is in its report. */
void call_refuse(struct rpc_call *call);
/* Frees what it holds, but not the call itself. */
void call_free(struct rpc_call *call);
