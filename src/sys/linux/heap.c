#include "sys/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/macros.h"

#ifdef __GLIBC__

#define LOADING_HEAP (64 * MIB)

/* More than a 1080p screenshot takes: faulting that in again would cost a still frame half its
 * time. */
#define KEPT_BYTES (14 * MIB)

static bool is_prepared;
static char *huge_pages;
static atomic_long faults_at_trim;

/* A third of the time to load models would go to page faults. So the heap grows once, on huge
 * pages, and each model's file and graph reuse the memory of the last one's. */
void heap_prepare(void)
{
    is_prepared = true;
    /* With a heap for each thread, each would keep its own largest image. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 4 * LOADING_HEAP);
    mallopt(M_TOP_PAD, LOADING_HEAP);
    char *old_end = sbrk(0);
    void *volatile more = malloc(MIB);
    free(more);
    mallopt(M_TOP_PAD, 128 * KIB);
    if ((char *)sbrk(0) >= old_end + LOADING_HEAP &&
        madvise(old_end, LOADING_HEAP, MADV_HUGEPAGE) == 0)
        huge_pages = old_end;
}

void heap_settle(void)
{
    if (huge_pages) /* or the kernel would fill in again what is trimmed */
        madvise(huge_pages, LOADING_HEAP, MADV_NOHUGEPAGE);
    /* Up to a 1080p screenshot, memory is reused with no page faults. Anything larger goes back to
     * the system as soon as it is freed; left alone, glibc would raise this bound to 32 MiB. */
    mallopt(M_MMAP_THRESHOLD, 9 * MIB);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    heap_trim();
}

static long page_faults(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_minflt : 0;
}

void heap_trim(void)
{
    if (is_prepared)
        malloc_trim(0);
    faults_at_trim = page_faults();
}

/* malloc cannot tell which of its free pages are resident, but each one took a fault. */
bool heap_has_swollen(void)
{
    return (page_faults() - faults_at_trim) * sysconf(_SC_PAGESIZE) > (long)KEPT_BYTES;
}

#else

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

#endif
