#include "library/caller.h"

#include <math.h>
#include <stdlib.h>

#include "cnocrd.h"
#include "model/cache.h"
#include "ocr/queue.h"
#include "sys/clock.h"
#include "sys/cpus.h"
#include "sys/thread.h"

#define ASK_SECONDS 0.05

struct callers {
    struct cache *cache;
    struct queue *queue; /* NULL if each runs its own call */
    /* Or else the runners that earlier calls left, with warm arenas. There is no lock, which a
     * fork could leave held. */
    int spare_count;
    _Atomic(struct runner *) spare[];
};

struct interrupter {
    int (*should_stop)(void *context);
    void *context;
    double asks_at;
    bool has_stopped;
};

static _Thread_local struct interrupter threads_interrupter;

struct awaited_batch {
    struct batch batch; /* first, so that a job is this */
    struct interrupter interrupter;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool finished;
    struct error failure;
};

struct callers *callers_new(int threads, size_t cache_size, struct error *e)
{
    const int spare_count = threads > 1 ? 0 : cpus_usable();
    struct callers *callers = calloc(1, sizeof *callers + spare_count * sizeof callers->spare[0]);
    if (!callers) {
        (void)fail_no_memory(e);
        return NULL;
    }
    callers->spare_count = spare_count;
    callers->cache = cache_new(cache_size, e);
    if (!callers->cache || (threads > 1 && !(callers->queue = queue_new(threads, e)))) {
        callers_free(callers);
        return NULL;
    }
    if (callers->queue)
        queue_set_limits(callers->queue, 0, INFINITY);
    return callers;
}

void callers_free(struct callers *callers)
{
    if (!callers)
        return;
    queue_free(callers->queue);
    cache_free(callers->cache);
    for (int i = 0; i < callers->spare_count; i++)
        runner_free(callers->spare[i]);
    free(callers);
}

void cnocrd_interrupt_with(int (*should_stop)(void *context), void *context)
{
    threads_interrupter = (struct interrupter){should_stop, .context = context};
}

/* Only for the caller's thread. */
static int check_interrupter(struct interrupter *i, struct error *e)
{
    if (!i->has_stopped && clock_seconds() >= i->asks_at) {
        i->has_stopped = i->should_stop && i->should_stop(i->context);
        i->asks_at = clock_seconds() + ASK_SECONDS;
    }
    return i->has_stopped ? fail(e, ERR_ABANDONED, "the reading was interrupted") : 0;
}

static int check_stop_here(const struct stop *stop, struct error *e)
{
    char *job = (char *)stop - offsetof(struct job, stop);
    return check_interrupter(&((struct awaited_batch *)job)->interrupter, e);
}

static int run_here(struct callers *callers, struct job *job, struct error *e)
{
    struct runner *runner = NULL;
    for (int i = 0; i < callers->spare_count && !runner; i++)
        runner = atomic_exchange(&callers->spare[i], NULL);
    if (!runner)
        runner = runner_new();
    if (!runner)
        return fail_no_memory(e);
    job->stop.check = check_stop_here;
    job->run(job, 0, runner);
    for (int i = 0; i < callers->spare_count && runner; i++)
        runner = atomic_exchange(&callers->spare[i], runner);
    runner_free(runner);
    return 0;
}

static void wake_caller(struct job *job, const struct error *failure)
{
    struct awaited_batch *awaited = (struct awaited_batch *)job;
    pthread_mutex_lock(&awaited->lock);
    if (failure)
        awaited->failure = *failure;
    awaited->finished = true;
    pthread_cond_signal(&awaited->changed);
    pthread_mutex_unlock(&awaited->lock);
}

/* False if the deadline came first. */
static bool await_finish(struct awaited_batch *awaited, double deadline)
{
    pthread_mutex_lock(&awaited->lock);
    while (!awaited->finished &&
           thread_cond_wait_until(&awaited->changed, &awaited->lock, deadline))
        continue;
    const bool finished = awaited->finished;
    pthread_mutex_unlock(&awaited->lock);
    return finished;
}

static int run_on_workers(struct queue *queue, struct awaited_batch *awaited, struct error *e)
{
    awaited->batch.job.finish = wake_caller;
    awaited->batch.job.patient = true;
    pthread_mutex_init(&awaited->lock, NULL);
    thread_cond_init(&awaited->changed);
    int status = queue_submit(queue, &awaited->batch.job, e);
    const bool was_taken = status == 0;
    while (was_taken && !await_finish(awaited, clock_seconds() + ASK_SECONDS)) {
        status = check_interrupter(&awaited->interrupter, e);
        if (status < 0)
            queue_abandon(queue, &awaited->batch.job);
    }
    pthread_cond_destroy(&awaited->changed);
    pthread_mutex_destroy(&awaited->lock);
    return status;
}

int callers_read(struct callers *callers, struct batch_item *item, const struct ocr_limits *limits,
                 struct error *e)
{
    struct awaited_batch awaited = {.batch.lines_by_item = true,
                                    .interrupter = threads_interrupter};
    awaited.interrupter.asks_at = clock_seconds() + ASK_SECONDS;
    struct batch *batch = &awaited.batch;
    if (batch_start(batch, 1, limits, e) < 0) {
        image_free(&item->picture);
        return -1;
    }
    batch->job.cache = callers->cache;
    batch->items[0] = *item;
    item->picture = (struct image){0};
    int status = callers->queue ? run_on_workers(callers->queue, &awaited, e)
                                : run_here(callers, &batch->job, e);
    const struct error *failure =
        awaited.failure.cause != ERR_NONE ? &awaited.failure : &batch->items[0].failure;
    if (status == 0 && failure->cause != ERR_NONE) {
        *e = *failure;
        status = -1;
    }
    if (status == 0) {
        item->result = batch->items[0].result;
        batch->items[0].result = (struct ocr_result){0};
    }
    batch_free(batch);
    return status;
}
