#include "sys/interrupts.h"

#include <pthread.h>
#include <signal.h>

static sigset_t held;

void interrupts_hold(void)
{
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&held);
    sigaddset(&held, SIGHUP);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

enum interrupt interrupts_wait(void)
{
    int received = SIGHUP;
    sigwait(&held, &received);
    return received == SIGHUP ? INTERRUPT_RELOAD : INTERRUPT_STOP;
}

void interrupts_release(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
}
