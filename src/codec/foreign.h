#pragma once

#include <stddef.h>
#include <stdint.h>

/* The name of a known file format that we do not read, or NULL. */
const char *foreign_format(const uint8_t *bytes, size_t size);
