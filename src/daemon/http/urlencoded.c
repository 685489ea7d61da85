#include "daemon/http/urlencoded.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_LIKELY_NAME = 32 };

bool urlencoded_looks_like(struct bytes text)
{
    for (size_t i = 0; i < MIN(text.size, LONGEST_LIKELY_NAME + 1); i++) {
        unsigned char c = text.data[i];
        if (!isalnum(c) && c != '_' && c != '-')
            return c == '=' && i > 0;
    }
    return false;
}

static int hex_value(char digit)
{
    if (!isxdigit((unsigned char)digit))
        return -1;
    return digit <= '9' ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

/* A percent sign that starts no escape stands for itself. Returns the new size. */
static size_t unescape(char *text, size_t size, bool keep_plus)
{
    size_t written = 0;
    for (size_t at = 0; at < size; at++) {
        char c = text[at];
        if (c == '%' && at + 2 < size && hex_value(text[at + 1]) >= 0 &&
            hex_value(text[at + 2]) >= 0) {
            c = (char)(hex_value(text[at + 1]) * 16 + hex_value(text[at + 2]));
            at += 2;
        } else if (c == '+' && !keep_plus) {
            c = ' ';
        }
        text[written++] = c;
    }
    return written;
}

/* Takes the text before a separator off the front of `rest`, and the separator too. */
static struct bytes cut(struct bytes *rest, char separator)
{
    char *end = memchr(rest->data, separator, rest->size);
    struct bytes piece = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    rest->data += piece.size + (end != NULL);
    rest->size -= piece.size + (end != NULL);
    return piece;
}

int urlencoded_next_escaped(struct bytes *rest, struct part *part, struct error *e)
{
    while (rest->size > 0) {
        struct bytes value = cut(rest, '&'), name = cut(&value, '=');
        if (name.size == 0 && value.size == 0) /* as in "?&model=jp" */
            continue;
        name.size = unescape(name.data, name.size, false);
        if (memchr(name.data, '\0', name.size))
            return fail(e, ERR_BAD_OPTION, "the name of an option holds a NUL character");
        *part = (struct part){.data = value.data, .size = value.size};
        memcpy(part->name, name.data, MIN(name.size, sizeof part->name - 1));
        return 1;
    }
    return 0;
}

void urlencoded_unescape(struct part *part, bool keep_plus)
{
    part->size = unescape(part->data, part->size, keep_plus);
}

bool urlencoded_has_stray_plus(const struct part *part)
{
    const char *text = part->data;
    size_t size = part->size;
    if (!memchr(text, '+', size) || memmem(text, size, "%2B", 3) || memmem(text, size, "%2b", 3))
        return false;
    /* A library that writes "+" for a space never writes "%20", and escapes all punctuation. */
    if (text[size - 1] == '+' || memmem(text, size, "%20", 3) || memmem(text, size, "+-", 2))
        return true;
    for (size_t i = 0; i < size; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr("%+-_.~*", text[i]))
            return true;
    return false;
}
