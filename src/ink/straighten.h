#pragma once

#include "image/image.h"

/* If a long black-on-white line runs uphill or downhill, as on a scan, replaces it with a level one
 * whose ink takes `ink_percent` of its height. Columns stay where they are. */
int straighten(struct image *line, int ink_percent, struct error *e);
