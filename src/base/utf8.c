#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

size_t utf8_decode(const char *text, size_t size, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (size == 0)
        return 0;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > size)
        return 0;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3F);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return length;
}

size_t utf8_encode(uint32_t code_point, char out[UTF8_MAX_BYTES])
{
    static const uint8_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3F));
    out[0] = (char)(lead[length] | code_point);
    return length;
}

bool utf8_is_text(const char *text, size_t size)
{
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code_point;
        length = utf8_decode(text + at, size - at, &code_point);
        if (length == 0 || code_point == 0)
            return false;
    }
    return true;
}

void utf8_repair(char *text)
{
    for (size_t at = 0, size = strlen(text); at < size;) {
        uint32_t code_point;
        size_t length = utf8_decode(text + at, size - at, &code_point);
        if (length == 0)
            text[at++] = '?';
        at += length;
    }
}

bool utf8_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x2028 || c == 0x2029;
}

struct printable printable(const char *text)
{
    enum { LONGEST_PIECE = sizeof "\\xe2\\x80\\xa8" };
    struct printable out;
    size_t size = 0;
    for (const char *end = text + strlen(text); text < end && size + LONGEST_PIECE <= sizeof out;) {
        uint32_t c;
        size_t length = utf8_decode(text, end - text, &c);
        bool escaped = length > 0 && utf8_is_control(c);
        for (const char *next = text + (length ? length : 1); text < next; text++)
            size += snprintf(out.text + size, sizeof out - size, escaped ? "\\x%02x" : "%c",
                             (unsigned char)*text);
    }
    out.text[size] = '\0';
    return out;
}
