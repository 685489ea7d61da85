/* Windows that stand side by side, found by their sides in the picture. */
#pragma once

#include "layout/sheet.h"

enum { MAX_PANES = 16 };

/* Gives none, or several. Where two overlap, the one in front comes first. Returns their number, or
 * -1 for lack of memory. */
int panes_find(const struct sheet *sheet, const struct placed *runs, size_t count,
               struct box panes[MAX_PANES]);

static inline bool pane_holds(struct box pane, struct box run)
{
    const int x = (run.x1 + run.x2) / 2, y = (run.y1 + run.y2) / 2;
    return x >= pane.x1 && x < pane.x2 && y >= pane.y1 && y < pane.y2;
}
