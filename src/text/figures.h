/* A small comma and a point differ by a pixel or two, but a number's other marks often tell. */
#pragma once

#include "text/ctc.h"

/* Where the marks of a number in groups of three fit no country's way, and the network wavered,
 * takes the likeliest that do: 2,629.981,089.49 becomes 2,629,981,089.49. The lattice is
 * that of twins_pool. */
void figures_settle(const struct labels *labels, struct lettered line);
