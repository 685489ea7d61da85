#include "daemon/service/signals.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "sys/clock.h"
#include "sys/interrupts.h"
#include "sys/thread.h"

/* Of the time allowed, what is kept for the last replies and for the exit itself: a share, and at
 * most so many seconds. */
#define REPLY_SHARE 0.25
#define REPLY_SECONDS 2.0
#define EXIT_SHARE 0.05
#define EXIT_SECONDS 0.5

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    double allowed, work_deadline;
    bool hangup, begun;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Returns the time to exit. */
static double begin(void)
{
    double end = clock_seconds() + state.allowed;
    state.begun = true;
    state.work_deadline = end - MIN(state.allowed * REPLY_SHARE, REPLY_SECONDS);
    return end - MIN(state.allowed * EXIT_SHARE, EXIT_SECONDS);
}

static void count_down(double end)
{
    interrupts_release();
    for (double left; (left = end - clock_seconds()) > 0;)
        usleep((useconds_t)(MIN(left, 0.5) * 1e6));
    _exit(0);
}

static void *take_signals(void *unused)
{
    (void)unused;
    for (;;) {
        const enum interrupt received = interrupts_wait();
        pthread_mutex_lock(&state.lock);
        state.hangup |= received == INTERRUPT_RELOAD;
        double end = received == INTERRUPT_RELOAD ? 0 : begin();
        pthread_cond_signal(&state.changed);
        pthread_mutex_unlock(&state.lock);
        if (received != INTERRUPT_RELOAD)
            count_down(end);
    }
    return NULL;
}

int signals_start(double allowed_seconds, struct error *e)
{
    state.allowed = allowed_seconds;
    thread_cond_init(&state.changed);
    interrupts_hold();
    pthread_t thread;
    int code = pthread_create(&thread, NULL, take_signals, NULL);
    if (code != 0)
        return fail(e, ERR_SYSTEM, "cannot start a thread: %s", strerror(code));
    pthread_detach(thread);
    return 0;
}

void signals_allow_for_stop(double seconds)
{
    pthread_mutex_lock(&state.lock);
    state.allowed = seconds;
    pthread_mutex_unlock(&state.lock);
}

bool signals_wait_for_hangup(double seconds)
{
    double until = clock_seconds() + seconds;
    pthread_mutex_lock(&state.lock);
    while (!state.hangup && !state.begun) {
        if (seconds == 0)
            pthread_cond_wait(&state.changed, &state.lock);
        else if (!thread_cond_wait_until(&state.changed, &state.lock, until))
            break;
    }
    bool hangup = state.hangup && !state.begun;
    state.hangup = false;
    pthread_mutex_unlock(&state.lock);
    return hangup;
}

bool signals_ask_to_stop(void)
{
    pthread_mutex_lock(&state.lock);
    bool begun = state.begun;
    pthread_mutex_unlock(&state.lock);
    return begun;
}

double signals_work_deadline(void)
{
    pthread_mutex_lock(&state.lock);
    double deadline = state.work_deadline;
    pthread_mutex_unlock(&state.lock);
    return deadline;
}
