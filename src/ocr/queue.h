/* A bounded queue of jobs, served by workers of its own (ocr/workers.h). Any thread may call it. */
#pragma once

#include "ocr/job.h"

struct queue_state {
    size_t waiting; /* jobs that no worker has started */
    int workers, busy_workers;
    double longest_part; /* seconds that a part now running has run */
};

struct queue *queue_new(int workers, struct error *e);
/* Finishes the accepted jobs first. Takes NULL too. */
void queue_free(struct queue *queue);
/* How many jobs may wait, and for how many seconds. Call it before the first job. */
void queue_set_limits(struct queue *queue, size_t capacity, double timeout);
/* How many seconds of the workers' time a job may take, summed over them. Without it, any. */
void queue_set_work_limit(struct queue *queue, double seconds);

/* Fails with ERR_BUSY or ERR_DRAINING, and then calls nothing. Else `finish` will be called,
 * perhaps before this returns. */
int queue_submit(struct queue *queue, struct job *job, struct error *e);
/* Fails the jobs that have waited too long. Workers do so too, but only between parts. */
void queue_expire(struct queue *queue);
/* Stops a job whose answer nobody waits for. It may have finished, but must not have been freed. */
void queue_abandon(struct queue *queue, struct job *job);
/* The jobs that are unfinished at this time of clock_seconds() are stopped, with ERR_DRAINING. */
void queue_close_at(struct queue *queue, double time);
/* From now on jobs are refused. */
void queue_drain(struct queue *queue);
/* Until every accepted job has finished. */
void queue_wait(struct queue *queue);
struct queue_state queue_state(struct queue *queue);

/* Runs one job to its end, on workers of its own. */
int queue_run_alone(struct job *job, int workers, struct error *e);
