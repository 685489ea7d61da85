/* A thread that takes the daemon's signals. SIGTERM and SIGINT start a countdown, at whose end it
 * exits whatever the others do: a reload may hang on a file, a client may not take its reply, and
 * a worker may be stuck. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Call it before any other thread starts. The seconds are those of the countdown. */
int signals_start(double allowed_seconds, struct error *e);
void signals_allow_for_stop(double seconds);

/* Waits for a signal, for at most `seconds` unless that is 0. True for SIGHUP. */
bool signals_wait_for_hangup(double seconds);
bool signals_ask_to_stop(void);
/* When work should be given up so that its clients still hear why, in clock_seconds(). */
double signals_work_deadline(void);
