/* What a front end tells the log and the metrics about a request that it has answered. */
#pragma once

#include "ocr/batch.h"

struct report {
    const char *route;    /* from a fixed set, such as "/ocr" or "zerorpc": it becomes a label */
    const char *action;   /* for the log, such as "POST"; if NULL, the route */
    const char *path;     /* for the log; may be NULL */
    const char *client;   /* may be NULL */
    const char *model;    /* the name of a loaded model, never a client's text; may be NULL */
    const char *text;     /* logged only if log_text is set; may be NULL */
    struct error failure; /* its cause is ERR_NONE for a success */
    size_t lines;
    double seconds; /* from the last byte received to the answer */
    double waited;  /* of those, in the queue */
    struct ocr_times times;
};

/* Counts in the lines and times of the good items among the first `count`. The model, unless it is
 * set, becomes that of the first. With a pool, their texts are kept there for the log. */
void report_add(struct report *report, const struct batch *batch, size_t count, struct pool *pool);
