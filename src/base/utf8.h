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

/* Whether a terminal would obey the character rather than show it, or a log would break its line.
 */
bool utf8_is_control(uint32_t code_point);
/* For names that go to a terminal: printable(name).text has each byte of a control character as
 * \xNN. Malformed bytes stay, since a file's name may be in another encoding. */
struct printable {
    char text[4096 + 16];
} printable(const char *text);
