/* Work for the workers. Embed a job in the struct that holds its input and its answer. */
#pragma once

#include <stdatomic.h>

#include "base/stop.h"
#include "nn/exec/runner.h"

struct job {
    /* Optional. Runs on a worker before any part, and may change `parts`. */
    int (*prepare)(struct job *job, struct error *e);
    /* Runs once for each part, on several workers at a time. Jobs take turns by the part, so one
     * with many does not keep the others waiting. */
    void (*run)(struct job *job, size_t part, struct runner *runner);
    /* The last call, from any thread; it may free the job. With a `failure`, parts may have been
     * left out: the job waited too long (ERR_BUSY), `prepare` failed, or it was stopped. */
    void (*finish)(struct job *job, const struct error *failure);
    size_t parts;
    /* It is queued even when the queue is full, so its sender must bound their number. */
    bool patient;
    /* `prepare` leaves it one part, which runs at once; so it need not wait for prepared jobs. */
    bool brief;

    double waited; /* seconds in the queue, set before the first call */
    /* The queue asks it between parts, and a long part should too. */
    struct stop stop;

    /* Private. */
    struct queue *queue;
    struct job *next;
    double queued_at, deadline;
    size_t parts_started, parts_finished;
    struct work_meter {
        double allowed, used, since; /* seconds of workers' time, counted up to `since` */
        int workers;
        _Atomic double ends_at; /* if as many workers stay on it */
    } meter;
    _Atomic enum error_cause stopped;
};
