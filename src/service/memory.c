#include "service/memory.h"

#include <malloc.h>

#include "base/macros.h"

void memory_tune(void)
{
#ifdef __GLIBC__
    /* With a heap for each thread, each would keep its own largest image. */
    mallopt(M_ARENA_MAX, 1);
    /* Up to a 720p screenshot, memory is reused with no page faults. Anything larger goes back to
     * the system as soon as it is freed; left alone, glibc would raise this bound to 32 MiB. */
    mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    mallopt(M_TRIM_THRESHOLD, 8 * MIB);
#endif
}

void memory_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
