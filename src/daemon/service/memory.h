/* How the daemon has malloc behave. None of this does anything outside glibc. */
#pragma once

#include <stdbool.h>

/* For a quick start: call it before any thread starts, and memory_settle once the models are
 * loaded. */
void memory_prepare(void);
void memory_settle(void);
/* Gives free pages back to the system. */
void memory_trim(void);
/* Whether, since the last trim, it may have taken more than one ordinary request reuses. */
bool memory_has_swollen(void);
