/* Lines to stderr, without ever waiting for whoever reads it. For one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A write to a pipe of up to 4096 bytes is never interleaved with another. */
enum { STANDARD_ERROR_MAX_BYTES = 4096 };

/* Call it once, before any line. Returns whether they go to systemd's journal. */
bool standard_error_open(void);
/* False if there is no room for it now. */
bool standard_error_offer(const char *line, size_t size);
