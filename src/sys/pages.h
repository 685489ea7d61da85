/* Memory straight from the system, on huge pages where it has them. */
#pragma once

#include "base/error.h"

/* Start from {0}. */
struct pages {
    char *start;
    size_t bytes;
    void *mapping; /* private */
};

/* Replaces what `pages` held with at least `bytes`. They take memory only once they are touched. */
int pages_map(struct pages *pages, size_t bytes, struct error *e);
void pages_unmap(struct pages *pages);
/* Gives back all but the first `kept` bytes, a whole number of MiB. The rest stays usable. */
void pages_discard(const struct pages *pages, size_t kept);
