/* How the daemon has malloc behave. None of this does anything outside glibc. */
#pragma once

#include <stdbool.h>

/* For a quick start: call it before any thread starts, and heap_settle once the models are
 * loaded. */
void heap_prepare(void);
void heap_settle(void);
/* Gives free pages back to the system; but only after heap_prepare, as the heap of a program that
 * uses libcnocrd is its own. */
void heap_trim(void);
/* Whether, since the last trim, it may have taken more than one ordinary request reuses. */
bool heap_has_swollen(void);
