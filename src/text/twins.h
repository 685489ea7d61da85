/* Twins are characters of one shape, such as Latin B and Cyrillic В. A line is decoded as shapes,
 * and what stands around each then says which twin it is. */
#pragma once

#include "text/ctc.h"

/* A copy in which each shape has the probability of all its twins. NULL on failure. */
struct lattice *twins_pool(const struct labels *labels, const struct lattice *lattice,
                           struct error *e);
/* Turns each shape into the allowed twin that the network held likeliest. */
void twins_pick(const struct labels *labels, struct lettered line);
/* Puts each word of a page into one alphabet: that of its own letters, or else of its line's words,
 * or else of the page's, or else Latin. Only labels change. */
void twins_settle(const struct labels *labels, const struct lettered *lines, size_t count);
