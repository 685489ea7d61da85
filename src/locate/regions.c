#include "locate/regions.h"

#include <stdlib.h>

int regions_reserve(struct regions *regions, size_t count, struct error *e)
{
    if (count > regions->limit)
        return fail(e, ERR_TOO_LARGE,
                    "the image has %zu lines, over the limit of %zu (max_lines); send it in parts",
                    count, regions->limit);
    regions->items = calloc(MAX(count, 1), sizeof *regions->items);
    return regions->items ? 0 : fail_no_memory(e);
}
