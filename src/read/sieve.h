/* A detector also marks icons and artwork, and may mark one text twice. This keeps what is text,
 * and lets no doubt about the rest go unsaid. */
#pragma once

#include "read/reading.h"

bool sieve_passes(const struct labels *labels, const struct reading *reading);
/* Frees what is no text, moves the rest to the front, and returns its count. */
size_t sieve_readings(const struct labels *labels, struct reading *readings, size_t count);
