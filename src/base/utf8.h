#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UTF8_MAX_BYTES = 4 };

/* The length of the first character, or 0 if there is none or it is malformed. */
size_t utf8_decode(const char *text, size_t size, uint32_t *code_point);
/* The number of bytes written; no NUL is added. */
size_t utf8_encode(uint32_t code_point, char out[UTF8_MAX_BYTES]);
/* Well-formed, and without NUL. */
bool utf8_is_text(const char *text, size_t size);
/* Replaces each malformed byte of a string with '?'. */
void utf8_repair(char *text);
