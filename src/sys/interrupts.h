/* How the daemon is told to stop or reload: by signals, or on Windows by its console. */
#pragma once

enum interrupt { INTERRUPT_STOP, INTERRUPT_RELOAD };

/* Call it before any other thread starts. From then on they are kept for interrupts_wait. */
void interrupts_hold(void);
enum interrupt interrupts_wait(void);
/* Lets the next Ctrl-C end the process at once. For the thread that has waited. */
void interrupts_release(void);
