#include "ocr/workers.h"

#include <stdlib.h>
#include <string.h>

#include "nn/exec/crew.h"
#include "sys/clock.h"
#include "sys/heap.h"

enum { TRIM_AFTER_IDLE_SECONDS = 1 };

struct worker {
    struct crew crew; /* first, so that a crew is its worker */
    struct workers *team;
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

struct workers {
    struct workload load;
    bool stopping;
    struct worker *idle;    /* a stack: the worker that ran last has the warmest caches */
    struct worker *sharing; /* those that have an errand, the oldest first */
    int count, busy;
    struct worker all[];
};

struct worker *workers_claim_idle(struct workers *team)
{
    struct worker *worker = team->idle;
    if (worker) {
        team->idle = worker->next_idle;
        worker->idle = false;
    }
    return worker;
}

void worker_wake(struct worker *worker)
{
    pthread_cond_signal(&worker->wake);
}

bool workers_wake_one(struct workers *team)
{
    struct worker *worker = workers_claim_idle(team);
    if (worker)
        worker_wake(worker);
    return worker;
}

void worker_run_part(struct worker *worker, struct job *job, size_t part)
{
    job_count_worker(job, 1);
    worker->job = job;
    pthread_mutex_unlock(worker->team->load.lock);
    job->run(job, part, worker->runner);
    pthread_mutex_lock(worker->team->load.lock);
    worker->job = NULL;
    job_count_worker(job, -1);
}

static void run_errand_part(struct worker *worker, struct errand_progress *progress, size_t part)
{
    struct error e;
    pthread_mutex_unlock(worker->team->load.lock);
    int status = progress->errand->run(progress->errand->context, part, worker->runner, &e);
    pthread_mutex_lock(worker->team->load.lock);
    if (status < 0)
        errand_fail(progress, part, &e);
}

/* Runs one part of another worker's errand, if there is any. */
static bool help(struct worker *worker)
{
    size_t part;
    struct worker *owner = worker->team->sharing;
    while (owner && (owner->helpers + 1 == CREW_MAX || !errand_take(owner->errand, &part)))
        owner = owner->next_sharing;
    if (!owner)
        return false;
    owner->helpers++;
    job_count_worker(owner->job, 1);
    run_errand_part(worker, owner->errand, part);
    job_count_worker(owner->job, -1);
    if (--owner->helpers == 0)
        pthread_cond_signal(&owner->wake);
    return true;
}

static struct worker **link_to_sharing(struct workers *team, const struct worker *worker)
{
    struct worker **link = &team->sharing;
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
    struct workers *team = worker->team;
    pthread_mutex_lock(team->load.lock);
    const bool shared = may_share(worker);
    if (shared) {
        worker->errand = progress;
        worker->next_sharing = NULL;
        *link_to_sharing(team, NULL) = worker;
        for (size_t hands = 1;
             hands < MIN(progress->errand->parts, CREW_MAX) && workers_wake_one(team);)
            hands++;
    }
    for (size_t part; errand_take(progress, &part);)
        run_errand_part(worker, progress, part);
    if (shared) {
        while (worker->helpers > 0)
            pthread_cond_wait(&worker->wake, team->load.lock);
        *link_to_sharing(team, worker) = worker->next_sharing;
        worker->errand = NULL;
    }
    pthread_mutex_unlock(team->load.lock);
}

static enum demand demand(const struct workers *team)
{
    return team->load.demand(team->load.context);
}

/* Workers that have not yet gone to rest count too: they will look for an errand first. */
static int count_idle(struct crew *crew)
{
    struct worker *worker = (struct worker *)crew;
    struct workers *team = worker->team;
    pthread_mutex_lock(team->load.lock);
    const int idle = may_share(worker) && demand(team) != JOBS_READY ? team->count - team->busy : 0;
    pthread_mutex_unlock(team->load.lock);
    return idle;
}

/* Returns whether the worker is still idle. */
static bool wait_a_while(struct worker *worker)
{
    double until = clock_seconds() + TRIM_AFTER_IDLE_SECONDS;
    while (worker->idle && thread_cond_wait_until(&worker->wake, worker->team->load.lock, until))
        continue;
    return worker->idle;
}

static void trim_heap(struct workers *team)
{
    pthread_mutex_unlock(team->load.lock);
    heap_trim();
    pthread_mutex_lock(team->load.lock);
}

static void drop_arena(struct worker *worker)
{
    pthread_mutex_unlock(worker->team->load.lock);
    struct runner *fresh = runner_new();
    if (fresh) {
        runner_free(worker->runner);
        worker->runner = fresh;
        runner_join(fresh, &worker->crew);
    }
    pthread_mutex_lock(worker->team->load.lock);
}

/* The heap's spare pages go back when a burst ends, or else once all is quiet. Only the worker that
 * is next in line keeps its arena. */
static void rest(struct worker *worker)
{
    struct workers *team = worker->team;
    worker->idle = true;
    worker->next_idle = team->idle;
    team->idle = worker;

    if (demand(team) == NO_JOBS && heap_has_swollen())
        trim_heap(team);
    if (wait_a_while(worker)) {
        if (team->idle != worker)
            drop_arena(worker);
        else if (demand(team) == NO_JOBS)
            trim_heap(team);
    }
    while (worker->idle)
        pthread_cond_wait(&worker->wake, team->load.lock);
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct workers *team = worker->team;
    pthread_mutex_lock(team->load.lock);
    while (!team->stopping) {
        worker->busy_since = clock_seconds();
        team->busy++;
        const bool worked =
            team->load.take_turn(team->load.context, worker, worker->busy_since) || help(worker);
        team->busy--;
        worker->busy_since = 0;
        if (!worked)
            rest(worker);
    }
    pthread_mutex_unlock(team->load.lock);
    return NULL;
}

static int start_worker(struct workers *team, struct worker *worker, struct error *e)
{
    *worker = (struct worker){{count_idle, share}, team, .runner = runner_new()};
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

struct workers *workers_new(int count, const struct workload *load, struct error *e)
{
    struct workers *team = calloc(1, sizeof *team + count * sizeof team->all[0]);
    if (!team) {
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    team->load = *load;
    for (; team->count < count; team->count++) {
        if (start_worker(team, &team->all[team->count], e) < 0) {
            workers_free(team);
            return NULL;
        }
    }
    return team;
}

void workers_free(struct workers *team)
{
    if (!team)
        return;
    pthread_mutex_lock(team->load.lock);
    team->stopping = true;
    while (workers_wake_one(team))
        continue;
    pthread_mutex_unlock(team->load.lock);
    for (int i = 0; i < team->count; i++) {
        pthread_join(team->all[i].thread, NULL);
        pthread_cond_destroy(&team->all[i].wake);
        runner_free(team->all[i].runner);
    }
    free(team);
}

int workers_busy(const struct workers *team)
{
    return team->busy;
}

double workers_longest_part(const struct workers *team)
{
    double now = clock_seconds(), longest = 0;
    for (int i = 0; i < team->count; i++)
        if (team->all[i].busy_since > 0)
            longest = MAX(longest, now - team->all[i].busy_since);
    return longest;
}
