/* Which way runs go, and how they look when that way is to the right. */
#pragma once

#include "layout/sheet.h"

/* As it stands in the picture. */
struct placed bearing_place(const struct ocr_line *line);
/* Whether most of the characters are in slanted runs that go one way, and which. */
bool bearing_of_most(const struct placed *runs, size_t count, struct corner *along);
/* Gives the runs the boxes that they have with the picture turned so. DOWNWARD makes vertical
 * columns, from the right, into rows from the top. */
void bearing_turn(struct corner along, struct placed *runs, size_t count);
