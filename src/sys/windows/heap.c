/* Windows' heap gives large blocks back as they are freed, and has nothing to tune. */
#include "sys/heap.h"

void heap_prepare(void)
{
}

void heap_settle(void)
{
}

void heap_trim(void)
{
}

bool heap_has_swollen(void)
{
    return false;
}
