#include "sys/pages.h"

#include <windows.h>

int pages_map(struct pages *pages, size_t bytes, struct error *e)
{
    pages_unmap(pages);
    const size_t size = round_up(bytes, 2 * MIB);
    char *mapping = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!mapping)
        return fail(e, ERR_NO_MEMORY, "cannot get %zu MiB: out of memory", size / MIB);
    *pages = (struct pages){mapping, size, mapping};
    return 0;
}

void pages_unmap(struct pages *pages)
{
    if (pages->mapping)
        VirtualFree(pages->mapping, 0, MEM_RELEASE);
    *pages = (struct pages){0};
}

void pages_discard(const struct pages *pages, size_t kept)
{
    if (kept >= pages->bytes)
        return;
    VirtualAlloc(pages->start + kept, pages->bytes - kept, MEM_RESET, PAGE_READWRITE);
    /* They were never locked, so this takes them out of the working set. */
    VirtualUnlock(pages->start + kept, pages->bytes - kept);
}
