#include "locate/runs.h"

#include <stdlib.h>

enum { RUNS_PER_LINE = 8 };

int runs_add(struct runs *runs, struct run run, struct error *e)
{
    if (runs->count >= RUNS_PER_LINE * runs->max_lines)
        return fail(e, ERR_TOO_LARGE,
                    "the image is over the limit of %d runs of text for each of %zu lines "
                    "(max_lines); send it in parts",
                    RUNS_PER_LINE, runs->max_lines);
    if (runs->count == runs->capacity) {
        const size_t capacity = 2 * runs->capacity + 1;
        struct run *items = realloc(runs->items, capacity * sizeof *items);
        if (!items)
            return fail_no_memory(e);
        runs->items = items;
        runs->capacity = capacity;
    }
    runs->items[runs->count++] = run;
    return 0;
}

void runs_free(struct runs *runs)
{
    free(runs->items);
    *runs = (struct runs){.max_lines = runs->max_lines};
}
