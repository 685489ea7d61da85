/* Threads are POSIX's, which MinGW has too. Only waiting by a steady clock differs by system. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

void thread_cond_init(pthread_cond_t *cond);
/* For a `cond` from thread_cond_init. False once clock_seconds() has passed `deadline`. */
bool thread_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline);
