#include "sys/interrupts.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <windows.h>

static HANDLE asked_to_stop;
static atomic_bool released;

/* Runs on a thread of its own. After any event but the two keys, such as the window's closing,
 * Windows ends the process when this returns, or else after a few seconds. */
static BOOL WINAPI on_console_event(DWORD event)
{
    const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (is_key && released)
        return FALSE;
    SetEvent(asked_to_stop);
    if (!is_key)
        Sleep(INFINITE);
    return TRUE;
}

void interrupts_hold(void)
{
    asked_to_stop = CreateEventW(NULL, TRUE, FALSE, NULL);
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

enum interrupt interrupts_wait(void)
{
    WaitForSingleObject(asked_to_stop, INFINITE);
    return INTERRUPT_STOP;
}

void interrupts_release(void)
{
    released = true;
}
