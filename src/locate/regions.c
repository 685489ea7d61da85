#include "locate/regions.h"

#include <stdlib.h>

enum { RUNS_PER_LINE = 8 };

int regions_check_rows(const struct regions *regions, size_t rows, struct error *e)
{
    if (rows <= regions->limit)
        return 0;
    return fail(e, ERR_TOO_LARGE,
                "the image has %zu lines, over the limit of %zu (max_lines); send it in parts",
                rows, regions->limit);
}

int regions_reserve(struct regions *regions, size_t count, struct error *e)
{
    if (count > RUNS_PER_LINE * regions->limit)
        return fail(e, ERR_TOO_LARGE,
                    "the image has %zu runs of text, over the limit of %d for each of %zu lines "
                    "(max_lines); send it in parts",
                    count, RUNS_PER_LINE, regions->limit);
    regions->items = calloc(MAX(count, 1), sizeof *regions->items);
    return regions->items ? 0 : fail_no_memory(e);
}

void regions_free(struct regions *regions)
{
    free(regions->items);
    *regions = (struct regions){.limit = regions->limit};
}
