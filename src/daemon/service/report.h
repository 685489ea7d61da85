/* What a front end tells the log and the metrics about a request that it has answered. */
#pragma once

#include "base/error.h"
#include "ocr/result.h"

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

/* Counts one image's lines and times in. */
static inline void report_add(struct report *report, const struct ocr_result *result)
{
    report->lines += result->lines_found;
    report->times.image += result->times.image;
    report->times.prepare += result->times.prepare;
    report->times.network += result->times.network;
    report->times.search += result->times.search;
}
