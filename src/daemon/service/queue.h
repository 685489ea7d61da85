/* A bounded queue of jobs, and the workers that serve it. service.h describes each call. */
#pragma once

#include "daemon/service/job.h"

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

int queue_submit(struct queue *queue, struct job *job, struct error *e);
void queue_expire(struct queue *queue);
void queue_drain(struct queue *queue);
void queue_wait(struct queue *queue);
struct queue_state queue_state(struct queue *queue);
