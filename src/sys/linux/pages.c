#include "sys/pages.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

int pages_map(struct pages *pages, size_t bytes, struct error *e)
{
    pages_unmap(pages);
    size_t size = round_up(bytes, HUGE_PAGE);
    char *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return fail(e, ERR_NO_MEMORY, "cannot get %zu MiB: %s", size / MIB, strerror(errno));
    *pages = (struct pages){mapping + -(uintptr_t)mapping % HUGE_PAGE, size, mapping};
    /* Fewer faults and TLB misses; where the system refuses, it is merely slower. */
    madvise(pages->start, size, MADV_HUGEPAGE);
    return 0;
}

void pages_unmap(struct pages *pages)
{
    if (pages->mapping)
        munmap(pages->mapping, pages->bytes + HUGE_PAGE);
    *pages = (struct pages){0};
}

void pages_discard(const struct pages *pages, size_t kept)
{
    if (kept < pages->bytes)
        madvise(pages->start + kept, pages->bytes - kept, MADV_DONTNEED);
}
