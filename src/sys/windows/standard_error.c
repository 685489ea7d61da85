/* A write waits for as long as text is selected in the console, or a pipe is full, and Windows
 * cannot say so beforehand. So a thread does the writing. */
#include "sys/standard_error.h"

#include <string.h>
#include <windows.h>

#include "base/macros.h"
#include "sys/clock.h"
#include "sys/thread.h"

#define FLUSH_SECONDS 0.5

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char bytes[64 * KIB]; /* the thread writes from the start, while more is added at the end */
    size_t size;
} waiting = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void *write_lines(void *unused)
{
    pthread_mutex_lock(&waiting.lock);
    for (;;) {
        while (waiting.size == 0)
            pthread_cond_wait(&waiting.changed, &waiting.lock);
        DWORD size = (DWORD)waiting.size, written;
        pthread_mutex_unlock(&waiting.lock);
        WriteFile(GetStdHandle(STD_ERROR_HANDLE), waiting.bytes, size, &written, NULL);
        pthread_mutex_lock(&waiting.lock);
        waiting.size -= size;
        memmove(waiting.bytes, waiting.bytes + size, waiting.size);
        pthread_cond_broadcast(&waiting.changed);
    }
    return unused;
}

static void flush(void)
{
    const double deadline = clock_seconds() + FLUSH_SECONDS;
    pthread_mutex_lock(&waiting.lock);
    while (waiting.size > 0 && thread_cond_wait_until(&waiting.changed, &waiting.lock, deadline))
        continue;
    pthread_mutex_unlock(&waiting.lock);
}

bool standard_error_open(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, write_lines, NULL) == 0)
        atexit(flush);
    return false;
}

bool standard_error_offer(const char *line, size_t size)
{
    pthread_mutex_lock(&waiting.lock);
    const bool fits = size <= sizeof waiting.bytes - waiting.size;
    if (fits) {
        memcpy(waiting.bytes + waiting.size, line, size);
        waiting.size += size;
        pthread_cond_broadcast(&waiting.changed);
    }
    pthread_mutex_unlock(&waiting.lock);
    return fits;
}
