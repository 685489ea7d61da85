#include "ocr/queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nn/exec/crew.h"
#include "sys/clock.h"
#include "sys/heap.h"
#include "sys/thread.h"

enum { TRIM_AFTER_IDLE_SECONDS = 1 };

struct worker {
    struct crew crew; /* first, so that a crew is its worker */
    struct queue *queue;
    pthread_t thread;
    pthread_cond_t wake;
    struct runner *runner;
    struct worker *next_idle;
    bool idle;
    double busy_since; /* 0 between parts */

    struct job *job;                /* whose part it runs; NULL while it only helps */
    struct errand_progress *errand; /* that it shares, or NULL */
    int helpers;                    /* that are running a part of it */
    struct worker *next_sharing;
};

/* A job stays in the list until its last part has started, and goes to the back after each. */
struct queue {
    pthread_mutex_t lock; /* for all of this, and the private fields of jobs */
    pthread_cond_t emptied;
    struct job *first, **last_link;
    size_t waiting, unfinished, capacity;
    double timeout, work_limit;
    _Atomic double closes_at;
    int prepared; /* unfinished, bounded jobs whose `prepare` has begun */
    bool draining, stopping;
    struct worker *idle;    /* a stack: the worker that ran last has the warmest caches */
    struct worker *sharing; /* those that have an errand, the oldest first */
    int worker_count, busy_workers;
    struct worker workers[];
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

/* Takes a worker off the idle stack, for the caller to signal. */
static struct worker *claim_idle(struct queue *q)
{
    struct worker *worker = q->idle;
    if (worker) {
        q->idle = worker->next_idle;
        worker->idle = false;
    }
    return worker;
}

static bool wake_one(struct queue *q)
{
    struct worker *worker = claim_idle(q);
    if (worker)
        pthread_cond_signal(&worker->wake);
    return worker;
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

/* The first cause stays. */
static void stop_job(struct job *job, enum error_cause cause)
{
    enum error_cause none = ERR_NONE;
    atomic_compare_exchange_strong(&job->stopped, &none, cause);
}

static int fail_if_stopped(const struct job *job, struct error *e)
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
        stop_job(job, ERR_TOO_LARGE);
    if (now > job->queue->closes_at)
        stop_job(job, ERR_DRAINING);
    return fail_if_stopped(job, e);
}

/* A worker joins the job (1) or leaves it (-1). */
static void count_worker(struct job *job, int change)
{
    struct work_meter *m = &job->meter;
    double now = clock_seconds();
    m->used += m->workers * (now - m->since);
    m->since = now;
    m->workers += change;
    m->ends_at = m->workers > 0 ? now + (m->allowed - m->used) / m->workers : INFINITY;
    if (m->used > m->allowed)
        stop_job(job, ERR_TOO_LARGE);
}

/* This and the functions below that run a job's code release the lock meanwhile. */
static void finish(struct queue *q, struct job *job, const struct error *failure)
{
    struct error why;
    if (fail_if_stopped(job, &why) < 0)
        failure = &why;
    pthread_mutex_unlock(&q->lock);
    job->finish(job, failure);
    pthread_mutex_lock(&q->lock);
    if (--q->unfinished == 0)
        pthread_cond_broadcast(&q->emptied);
}

/* For a job that no worker has started. */
static bool is_too_late(struct job *job, double now)
{
    if (now > job->deadline)
        stop_job(job, ERR_BUSY);
    if (now > job->queue->closes_at)
        stop_job(job, ERR_DRAINING);
    return job->stopped != ERR_NONE;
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
    count_worker(job, 1);
    pthread_mutex_unlock(&q->lock);
    int status = job->prepare(job, e);
    pthread_mutex_lock(&q->lock);
    count_worker(job, -1);
    return status;
}

static void finish_started(struct queue *q, struct job *job, const struct error *failure)
{
    q->prepared -= is_bounded(job);
    finish(q, job, failure);
}

static void run_part(struct worker *worker, struct job *job)
{
    struct queue *q = worker->queue;
    size_t part = job->parts_started++;
    if (job->parts_started < job->parts) {
        append(q, job);
        wake_one(q);
    }
    count_worker(job, 1);
    worker->job = job;
    pthread_mutex_unlock(&q->lock);
    job->run(job, part, worker->runner);
    pthread_mutex_lock(&q->lock);
    worker->job = NULL;
    count_worker(job, -1);
    job->parts_finished++;
}

static void advance(struct worker *worker, struct job *job)
{
    struct error why;
    if (stop_check(&job->stop, &why) == 0) {
        run_part(worker, job);
    } else {
        job->parts_finished += job->parts - job->parts_started;
        job->parts_started = job->parts;
    }
    if (job->parts_finished == job->parts)
        finish_started(worker->queue, job, NULL);
}

static void take_turn(struct worker *worker, struct job *job, double now)
{
    struct queue *q = worker->queue;
    struct error e;
    if (job->parts_started > 0) {
        advance(worker, job);
    } else if (is_too_late(job, now)) {
        finish_late(q, job, now);
    } else {
        job->waited = now - job->queued_at;
        q->waiting--;
        if (prepare(q, job, &e) < 0)
            finish_started(q, job, &e);
        else if (job->parts == 0)
            finish_started(q, job, NULL);
        else
            advance(worker, job);
    }
}

static void run_errand_part(struct worker *worker, struct errand_progress *progress, size_t part)
{
    struct error e;
    pthread_mutex_unlock(&worker->queue->lock);
    int status = progress->errand->run(progress->errand->context, part, worker->runner, &e);
    pthread_mutex_lock(&worker->queue->lock);
    if (status < 0)
        errand_fail(progress, part, &e);
}

/* Runs one part of another worker's errand, if there is any. */
static bool help(struct worker *worker)
{
    size_t part;
    struct worker *owner = worker->queue->sharing;
    while (owner && (owner->helpers + 1 == CREW_MAX || !errand_take(owner->errand, &part)))
        owner = owner->next_sharing;
    if (!owner)
        return false;
    owner->helpers++;
    count_worker(owner->job, 1);
    run_errand_part(worker, owner->errand, part);
    count_worker(owner->job, -1);
    if (--owner->helpers == 0)
        pthread_cond_signal(&owner->wake);
    return true;
}

static struct worker **link_to_sharing(struct queue *q, const struct worker *worker)
{
    struct worker **link = &q->sharing;
    while (*link != worker)
        link = &(*link)->next_sharing;
    return link;
}

/* A part of an errand is not shared further. */
static bool may_share(const struct worker *worker)
{
    return worker->job && !worker->errand;
}

static void share(struct crew *crew, struct errand_progress *progress)
{
    struct worker *worker = (struct worker *)crew;
    struct queue *q = worker->queue;
    pthread_mutex_lock(&q->lock);
    const bool shared = may_share(worker);
    if (shared) {
        worker->errand = progress;
        worker->next_sharing = NULL;
        *link_to_sharing(q, NULL) = worker;
        for (size_t hands = 1; hands < MIN(progress->errand->parts, CREW_MAX) && wake_one(q);)
            hands++;
    }
    for (size_t part; errand_take(progress, &part);)
        run_errand_part(worker, progress, part);
    if (shared) {
        while (worker->helpers > 0)
            pthread_cond_wait(&worker->wake, &q->lock);
        *link_to_sharing(q, worker) = worker->next_sharing;
        worker->errand = NULL;
    }
    pthread_mutex_unlock(&q->lock);
}

/* Workers that have not yet gone to rest count too: they will look for an errand first. */
static int count_idle(struct crew *crew)
{
    struct worker *worker = (struct worker *)crew;
    struct queue *q = worker->queue;
    pthread_mutex_lock(&q->lock);
    const int idle = may_share(worker) && !q->first ? q->worker_count - q->busy_workers : 0;
    pthread_mutex_unlock(&q->lock);
    return idle;
}

/* Returns whether the worker is still idle. */
static bool wait_a_while(struct worker *worker)
{
    double until = clock_seconds() + TRIM_AFTER_IDLE_SECONDS;
    while (worker->idle && thread_cond_wait_until(&worker->wake, &worker->queue->lock, until))
        continue;
    return worker->idle;
}

static void trim_heap(struct queue *q)
{
    pthread_mutex_unlock(&q->lock);
    heap_trim();
    pthread_mutex_lock(&q->lock);
}

static void drop_arena(struct worker *worker)
{
    pthread_mutex_unlock(&worker->queue->lock);
    struct runner *fresh = runner_new();
    if (fresh) {
        runner_free(worker->runner);
        worker->runner = fresh;
        runner_join(fresh, &worker->crew);
    }
    pthread_mutex_lock(&worker->queue->lock);
}

/* The heap's spare pages go back when a burst ends, or else once all is quiet. Only the worker that
 * is next in line keeps its arena. */
static void rest(struct worker *worker)
{
    struct queue *q = worker->queue;
    worker->idle = true;
    worker->next_idle = q->idle;
    q->idle = worker;

    if (q->unfinished == 0 && heap_has_swollen())
        trim_heap(q);
    if (wait_a_while(worker)) {
        if (q->idle != worker)
            drop_arena(worker);
        else if (q->unfinished == 0)
            trim_heap(q);
    }
    while (worker->idle)
        pthread_cond_wait(&worker->wake, &q->lock);
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct queue *q = worker->queue;
    pthread_mutex_lock(&q->lock);
    while (!q->stopping) {
        struct job *job = take_job(q);
        worker->busy_since = clock_seconds();
        q->busy_workers++;
        if (job)
            take_turn(worker, job, worker->busy_since);
        const bool worked = job || help(worker);
        q->busy_workers--;
        worker->busy_since = 0;
        if (!worked)
            rest(worker);
    }
    pthread_mutex_unlock(&q->lock);
    return NULL;
}

static int start_worker(struct queue *q, struct worker *worker, struct error *e)
{
    *worker = (struct worker){{count_idle, share}, q, .runner = runner_new()};
    if (!worker->runner)
        return fail_no_memory(e);
    runner_join(worker->runner, &worker->crew);
    thread_cond_init(&worker->wake);
    int code = pthread_create(&worker->thread, NULL, work, worker);
    if (code != 0) {
        runner_free(worker->runner);
        return fail(e, ERR_SYSTEM, "cannot start a worker: %s; try fewer workers", strerror(code));
    }
    return 0;
}

struct queue *queue_new(int workers, struct error *e)
{
    struct queue *q = calloc(1, sizeof *q + workers * sizeof q->workers[0]);
    if (!q) {
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    pthread_mutex_init(&q->lock, NULL);
    pthread_cond_init(&q->emptied, NULL);
    q->last_link = &q->first;
    q->closes_at = q->work_limit = INFINITY;
    for (; q->worker_count < workers; q->worker_count++) {
        if (start_worker(q, &q->workers[q->worker_count], e) < 0) {
            queue_free(q);
            return NULL;
        }
    }
    return q;
}

void queue_free(struct queue *q)
{
    if (!q)
        return;
    queue_drain(q);
    queue_wait(q);
    pthread_mutex_lock(&q->lock);
    q->stopping = true;
    while (wake_one(q))
        continue;
    pthread_mutex_unlock(&q->lock);
    for (int i = 0; i < q->worker_count; i++) {
        pthread_join(q->workers[i].thread, NULL);
        pthread_cond_destroy(&q->workers[i].wake);
        runner_free(q->workers[i].runner);
    }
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
    job->queued_at = clock_seconds();
    job->deadline = job->queued_at + q->timeout;
    job->parts_started = job->parts_finished = 0;
    job->queue = q;
    job->stop.check = check_stop;
    job->stopped = ERR_NONE;
    job->meter = (struct work_meter){.allowed = q->work_limit, .ends_at = INFINITY};
    append(q, job);
    q->waiting++;
    q->unfinished++;
    return 0;
}

int queue_submit(struct queue *q, struct job *job, struct error *e)
{
    pthread_mutex_lock(&q->lock);
    int status = admit(q, job, e);
    struct worker *worker = status == 0 ? claim_idle(q) : NULL;
    pthread_mutex_unlock(&q->lock);
    if (worker) /* after the unlock, or it would wake only to wait for the lock */
        pthread_cond_signal(&worker->wake);
    return status;
}

void queue_expire(struct queue *q)
{
    pthread_mutex_lock(&q->lock);
    double now = clock_seconds();
    for (struct job **link = &q->first; *link;) {
        if ((*link)->parts_started == 0 && is_too_late(*link, now)) {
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
    stop_job(job, ERR_ABANDONED);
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
    struct queue_state state = {.waiting = q->waiting, .workers = q->worker_count};
    double now = clock_seconds();
    for (int i = 0; i < q->worker_count; i++) {
        if (q->workers[i].busy_since > 0) {
            state.busy_workers++;
            state.longest_part = MAX(state.longest_part, now - q->workers[i].busy_since);
        }
    }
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
