#include "sys/thread.h"

#include <time.h>

#include "sys/clock.h"

void thread_cond_init(pthread_cond_t *cond)
{
    pthread_cond_init(cond, NULL);
}

/* Windows counts in ticks, so a wait may end a little early. */
bool thread_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline)
{
    for (double left; (left = deadline - clock_seconds()) > 0;) {
        struct timespec span = {.tv_sec = (time_t)left};
        span.tv_nsec = (long)((left - (double)span.tv_sec) * 999999999);
        if (pthread_cond_timedwait_relative_np(cond, lock, &span) == 0)
            return true;
    }
    return false;
}
