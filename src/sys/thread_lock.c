#include <unistd.h>

#include "sys/thread.h"

void thread_lock_init(struct thread_lock *lock)
{
    pthread_mutex_init(&lock->mutex, NULL);
    lock->process = getpid();
}

void thread_lock_free(struct thread_lock *lock)
{
    pthread_mutex_destroy(&lock->mutex);
}

bool thread_lock(struct thread_lock *lock)
{
    enum { TRIES = 5000, MICROSECONDS = 1000 };
    if (pthread_mutex_trylock(&lock->mutex) == 0)
        return true;
    if (getpid() == lock->process)
        return pthread_mutex_lock(&lock->mutex) == 0;
    for (int i = 0; i < TRIES && !lock->is_lost; i++) {
        if (pthread_mutex_trylock(&lock->mutex) == 0) {
            lock->process = getpid();
            return true;
        }
        usleep(MICROSECONDS);
    }
    lock->is_lost = true;
    return false;
}

void thread_unlock(struct thread_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}
