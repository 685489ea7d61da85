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
    struct cache *cache; /* of whoever owns the queue; may be NULL */

    double waited; /* seconds in the queue, set before the first call */
    /* The queue asks it between parts, and a long part should too. */
    struct stop stop;

    /* Private. */
    struct job *next;
    double queued_at, deadline;
    const _Atomic double *closes_at;
    size_t parts_started, parts_finished;
    struct work_meter {
        double allowed, used, since; /* seconds of workers' time, counted up to `since` */
        int workers;
        _Atomic double ends_at; /* if as many workers stay on it */
    } meter;
    _Atomic enum error_cause stopped;
};

/* The rest is for the queue and its workers: when a job must stop, and why. */

/* Starts the clocks. The limits are seconds; `closes_at` is a time of clock_seconds(). */
void job_admit(struct job *job, double timeout, double work_limit, const _Atomic double *closes_at);
/* A worker joins the job (1) or leaves it (-1). Hold the queue's lock. */
void job_count_worker(struct job *job, int change);
/* The first cause stays. */
void job_stop(struct job *job, enum error_cause cause);
int job_fail_if_stopped(const struct job *job, struct error *e);
/* For a job that no worker has started. */
bool job_is_too_late(struct job *job, double now);
