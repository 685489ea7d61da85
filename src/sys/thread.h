/* Threads are POSIX's, which MinGW has too. Only waiting by a steady clock differs by system. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

void thread_cond_init(pthread_cond_t *cond);
/* For a `cond` from thread_cond_init. False once clock_seconds() has passed `deadline`. */
bool thread_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline);

/* A mutex that a program may fork around. */
struct thread_lock {
    pthread_mutex_t mutex;
    atomic_long process; /* the last that is known to have held it */
    atomic_bool is_lost;
};

void thread_lock_init(struct thread_lock *lock);
void thread_lock_free(struct thread_lock *lock);
/* False in a child, if it stays held for seconds: by a thread that the fork left behind. */
bool thread_lock(struct thread_lock *lock);
void thread_unlock(struct thread_lock *lock);
