/* One call of a client, from its message to its reply. */
#pragma once

#include "daemon/service/service.h"
#include "daemon/zerorpc/alphabets.h"
#include "daemon/zerorpc/event.h"
#include "image/lines.h"

/* What a method makes of its images, and how its result is nested. */
enum reading { READ_LINE, READ_LINES, READ_PAGE, READ_NOTHING };

struct call {
    struct job job; /* first, so that a job is its call */

    /* The server sets these. The message's bytes must outlive the call. */
    struct client_id client;
    struct setup *setup;
    struct event event;
    /* Called once, from any thread, when `reply` and `report` are complete. */
    void (*done)(struct call *call);

    struct buffer reply;
    struct report report;

    /* For reading.c. */
    enum reading reading;
    const struct model *model;
    const char *alphabet;
    const msgpack_object *images;
    size_t image_count;
    struct lines page;
    bool page_too_small;
    struct outcome *outcomes;
    struct pool pool;
};

/* Answers at once, or hands the call to the workers. */
void call_start(struct call *call, struct service *service, struct alphabets *alphabets);
/* Ends it with the failure that is in its report. */
void call_refuse(struct call *call);
/* Frees what it holds, but not the call itself. */
void call_free(struct call *call);
