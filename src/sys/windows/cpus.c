#include "sys/cpus.h"

#include <windows.h>

/* With more than 64 CPUs the mask is that of one group, or empty. */
int cpus_usable(void)
{
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
