#pragma once

#include "base/error.h"

/* Decodes in place and updates `size`. Takes both alphabets, with or without padding, white space
 * anywhere, and a "data:...," prefix. */
int base64_decode(char *text, size_t *size, struct error *e);
