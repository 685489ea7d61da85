#include "ocr/queue.h"

#include <math.h>
#include <stdlib.h>

#include "ocr/workers.h"
#include "sys/clock.h"
#include "sys/thread.h"

/* A job stays in the list until its last part has started, and goes to the back after each. */
struct queue {
    pthread_mutex_t lock; /* for all of this, and the private fields of jobs */
    pthread_cond_t emptied;
    struct job *first, **last_link;
    size_t waiting, unfinished, capacity;
    double timeout, work_limit;
    _Atomic double closes_at;
    int prepared; /* unfinished, bounded jobs whose `prepare` has begun */
    bool draining;
    int worker_count;
    struct workers *workers;
};

static void append(struct queue *q, struct job *job)
{
    job->next = NULL;
    *q->last_link = job;
    q->last_link = &job->next;
}

static struct job *remove_at(struct queue *q, struct job **link)
{
    struct job *job = *link;
    *link = job->next;
    if (!job->next)
        q->last_link = link;
    return job;
}

/* A prepared job may hold a decoded image, so their number is bounded as the workers' is. */
static bool is_bounded(const struct job *job)
{
    return job->prepare && !job->brief;
}

static struct job *take_job(struct queue *q)
{
    for (struct job **link = &q->first; *link; link = &(*link)->next)
        if ((*link)->parts_started > 0 || !is_bounded(*link) || q->prepared <= q->worker_count)
            return remove_at(q, link);
    return NULL;
}

/* This and the functions below that run a job's code release the lock meanwhile. */
static void finish(struct queue *q, struct job *job, const struct error *failure)
{
    struct error why;
    if (job_fail_if_stopped(job, &why) < 0)
        failure = &why;
    pthread_mutex_unlock(&q->lock);
    job->finish(job, failure);
    pthread_mutex_lock(&q->lock);
    if (--q->unfinished == 0)
        pthread_cond_broadcast(&q->emptied);
}

static void finish_late(struct queue *q, struct job *job, double now)
{
    job->waited = now - job->queued_at;
    q->waiting--;
    finish(q, job, NULL);
}

static int prepare(struct queue *q, struct job *job, struct error *e)
{
    if (!job->prepare)
        return 0;
    q->prepared += is_bounded(job);
    job_count_worker(job, 1);
    pthread_mutex_unlock(&q->lock);
    int status = job->prepare(job, e);
    pthread_mutex_lock(&q->lock);
    job_count_worker(job, -1);
    return status;
}

static void finish_started(struct queue *q, struct job *job, const struct error *failure)
{
    q->prepared -= is_bounded(job);
    finish(q, job, failure);
}

static void run_part(struct queue *q, struct worker *worker, struct job *job)
{
    size_t part = job->parts_started++;
    if (job->parts_started < job->parts) {
        append(q, job);
        workers_wake_one(q->workers);
    }
    worker_run_part(worker, job, part);
    job->parts_finished++;
}

static void advance(struct queue *q, struct worker *worker, struct job *job)
{
    struct error why;
    if (stop_check(&job->stop, &why) == 0) {
        run_part(q, worker, job);
    } else {
        job->parts_finished += job->parts - job->parts_started;
        job->parts_started = job->parts;
    }
    if (job->parts_finished == job->parts)
        finish_started(q, job, NULL);
}

static bool take_turn(void *context, struct worker *worker, double now)
{
    struct queue *q = context;
    struct job *job = take_job(q);
    if (!job)
        return false;
    struct error e;
    if (job->parts_started > 0) {
        advance(q, worker, job);
    } else if (job_is_too_late(job, now)) {
        finish_late(q, job, now);
    } else {
        job->waited = now - job->queued_at;
        q->waiting--;
        if (prepare(q, job, &e) < 0)
            finish_started(q, job, &e);
        else if (job->parts == 0)
            finish_started(q, job, NULL);
        else
            advance(q, worker, job);
    }
    return true;
}

static enum demand demand(const void *context)
{
    const struct queue *q = context;
    if (q->first)
        return JOBS_READY;
    return q->unfinished > 0 ? JOBS_RUNNING : NO_JOBS;
}

struct queue *queue_new(int workers, struct error *e)
{
    struct queue *q = calloc(1, sizeof *q);
    if (!q) {
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    pthread_mutex_init(&q->lock, NULL);
    pthread_cond_init(&q->emptied, NULL);
    q->last_link = &q->first;
    q->closes_at = q->work_limit = INFINITY;
    q->worker_count = workers;
    q->workers = workers_new(workers, &(struct workload){&q->lock, q, take_turn, demand}, e);
    if (!q->workers) {
        queue_free(q);
        return NULL;
    }
    return q;
}

void queue_free(struct queue *q)
{
    if (!q)
        return;
    queue_drain(q);
    queue_wait(q);
    workers_free(q->workers);
    pthread_cond_destroy(&q->emptied);
    pthread_mutex_destroy(&q->lock);
    free(q);
}

void queue_set_limits(struct queue *q, size_t capacity, double timeout)
{
    pthread_mutex_lock(&q->lock);
    q->capacity = capacity;
    q->timeout = timeout;
    pthread_mutex_unlock(&q->lock);
}

void queue_set_work_limit(struct queue *q, double seconds)
{
    pthread_mutex_lock(&q->lock);
    q->work_limit = seconds;
    pthread_mutex_unlock(&q->lock);
}

static int admit(struct queue *q, struct job *job, struct error *e)
{
    if (q->draining)
        return fail(e, ERR_DRAINING, "the daemon is stopping; try again, or try another");
    /* Jobs that a free worker is about to take are not kept waiting. */
    size_t free_workers =
        q->worker_count - MIN(q->unfinished - q->waiting, (size_t)q->worker_count);
    if (q->waiting >= q->capacity + free_workers && !job->patient)
        return fail(e, ERR_BUSY, "the queue is full at %zu requests (max_queue); try again shortly",
                    q->capacity);
    job_admit(job, q->timeout, q->work_limit, &q->closes_at);
    append(q, job);
    q->waiting++;
    q->unfinished++;
    return 0;
}

int queue_submit(struct queue *q, struct job *job, struct error *e)
{
    pthread_mutex_lock(&q->lock);
    int status = admit(q, job, e);
    struct worker *worker = status == 0 ? workers_claim_idle(q->workers) : NULL;
    pthread_mutex_unlock(&q->lock);
    if (worker) /* after the unlock, or it would wake only to wait for the lock */
        worker_wake(worker);
    return status;
}

void queue_expire(struct queue *q)
{
    pthread_mutex_lock(&q->lock);
    double now = clock_seconds();
    for (struct job **link = &q->first; *link;) {
        if ((*link)->parts_started == 0 && job_is_too_late(*link, now)) {
            finish_late(q, remove_at(q, link), now);
            link = &q->first; /* the list may have changed meanwhile */
        } else {
            link = &(*link)->next;
        }
    }
    pthread_mutex_unlock(&q->lock);
}

void queue_abandon(struct queue *q, struct job *job)
{
    job_stop(job, ERR_ABANDONED);
    queue_expire(q);
}

void queue_close_at(struct queue *q, double time)
{
    q->closes_at = time;
}

void queue_drain(struct queue *q)
{
    pthread_mutex_lock(&q->lock);
    q->draining = true;
    pthread_mutex_unlock(&q->lock);
}

void queue_wait(struct queue *q)
{
    pthread_mutex_lock(&q->lock);
    while (q->unfinished > 0)
        pthread_cond_wait(&q->emptied, &q->lock);
    pthread_mutex_unlock(&q->lock);
}

struct queue_state queue_state(struct queue *q)
{
    pthread_mutex_lock(&q->lock);
    struct queue_state state = {q->waiting, q->worker_count, workers_busy(q->workers),
                                workers_longest_part(q->workers)};
    pthread_mutex_unlock(&q->lock);
    return state;
}

int queue_run_alone(struct job *job, int workers, struct error *e)
{
    struct queue *q = queue_new(workers, e);
    if (!q)
        return -1;
    queue_set_limits(q, 1, INFINITY);
    int status = queue_submit(q, job, e);
    queue_free(q);
    return status;
}
