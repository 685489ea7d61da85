/* The threads that serve a queue. They are each other's crew (nn/exec/crew.h): one that finds no
 * job helps with another's, a part at a time. One that finds nothing rests, and gives memory back.
 */
#pragma once

#include "ocr/job.h"
#include "sys/thread.h"

struct worker;

enum demand { NO_JOBS, JOBS_RUNNING, JOBS_READY /* some part has not started */ };

/* The lock guards the workers too, and is held when they call these functions. */
struct workload {
    pthread_mutex_t *lock;
    void *context;
    /* False if there is no job to take. */
    bool (*take_turn)(void *context, struct worker *worker, double now);
    enum demand (*demand)(const void *context);
};

struct workers *workers_new(int count, const struct workload *load, struct error *e);
/* No job may be left. Takes NULL too. */
void workers_free(struct workers *team);
/* One that workers_claim_idle gave. */
void worker_wake(struct worker *worker);

/* The rest need the lock. */

/* Releases the lock meanwhile. */
void worker_run_part(struct worker *worker, struct job *job, size_t part);
/* NULL if none is idle. The caller must wake it. */
struct worker *workers_claim_idle(struct workers *team);
/* False if none is idle. */
bool workers_wake_one(struct workers *team);
int workers_busy(const struct workers *team);
/* Seconds that a part now running has run. */
double workers_longest_part(const struct workers *team);
