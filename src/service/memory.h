/* How the daemon has malloc behave. Both do nothing outside glibc. */
#pragma once

/* Call it before any thread starts. */
void memory_tune(void);
/* Gives free pages back to the system. */
void memory_trim(void);
