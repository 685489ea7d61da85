#include "ocr/job.h"

#include <math.h>

#include "sys/clock.h"

void job_stop(struct job *job, enum error_cause cause)
{
    enum error_cause none = ERR_NONE;
    atomic_compare_exchange_strong(&job->stopped, &none, cause);
}

int job_fail_if_stopped(const struct job *job, struct error *e)
{
    switch (atomic_load(&job->stopped)) {
    case ERR_NONE:
        return 0;
    case ERR_TOO_LARGE:
        return fail(e, ERR_TOO_LARGE,
                    "reading takes longer than the limit of %g s (work_timeout); send less at a "
                    "time, or name an area",
                    job->meter.allowed);
    case ERR_BUSY:
        return fail(e, ERR_BUSY, "no worker was free within %g s (queue_timeout); try again later",
                    job->deadline - job->queued_at);
    case ERR_DRAINING:
        return fail(e, ERR_DRAINING, "the daemon is stopping; try again, or try another");
    default:
        return fail(e, ERR_ABANDONED, "the client left before its answer");
    }
}

/* Needs no lock. */
static int check_stop(const struct stop *stop, struct error *e)
{
    struct job *job = (struct job *)((const char *)stop - offsetof(struct job, stop));
    double now = clock_seconds();
    if (now > job->meter.ends_at)
        job_stop(job, ERR_TOO_LARGE);
    if (now > *job->closes_at)
        job_stop(job, ERR_DRAINING);
    return job_fail_if_stopped(job, e);
}

void job_admit(struct job *job, double timeout, double work_limit, const _Atomic double *closes_at)
{
    job->queued_at = clock_seconds();
    job->deadline = job->queued_at + timeout;
    job->closes_at = closes_at;
    job->parts_started = job->parts_finished = 0;
    job->stop.check = check_stop;
    job->stopped = ERR_NONE;
    job->meter = (struct work_meter){.allowed = work_limit, .ends_at = INFINITY};
}

void job_count_worker(struct job *job, int change)
{
    struct work_meter *m = &job->meter;
    double now = clock_seconds();
    m->used += m->workers * (now - m->since);
    m->since = now;
    m->workers += change;
    m->ends_at = m->workers > 0 ? now + (m->allowed - m->used) / m->workers : INFINITY;
    if (m->used > m->allowed)
        job_stop(job, ERR_TOO_LARGE);
}

bool job_is_too_late(struct job *job, double now)
{
    if (now > job->deadline)
        job_stop(job, ERR_BUSY);
    if (now > *job->closes_at)
        job_stop(job, ERR_DRAINING);
    return job->stopped != ERR_NONE;
}
