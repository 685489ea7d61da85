#include "text/direction.h"

#include <string.h>

#include "base/utf8.h"

enum text_flow { NEUTRAL, DIGIT, RIGHTWARD, LEFTWARD };

static enum text_flow direction_of(uint32_t c)
{
    /* Also Arabic's two sets of digits; its decimal signs, after the first, are neutral. */
    if ((c >= '0' && c <= '9') || (c >= 0x660 && c <= 0x669) || (c >= 0x6F0 && c <= 0x6F9))
        return DIGIT;
    if ((c >= 0x590 && c <= 0x8FF && c != 0x66B && c != 0x66C) || (c >= 0xFB1D && c <= 0xFDFF) ||
        (c >= 0xFE70 && c <= 0xFEFC))
        return LEFTWARD;
    const bool is_ascii_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    return is_ascii_letter || (c >= 0xC0 && c < 0x590) ? RIGHTWARD : NEUTRAL;
}

static enum text_flow take(char **at, const char *end)
{
    uint32_t code = 0;
    const size_t size = utf8_decode(*at, end - *at, &code);
    *at += size ? size : 1;
    return direction_of(code);
}

static void reverse_bytes(char *start, char *end)
{
    for (; end - start > 1; start++) {
        const char held = *start;
        *start = *--end;
        *end = held;
    }
}

static void reverse(char *start, char *end)
{
    for (char *at = start; at < end;) {
        char *character = at;
        take(&at, end);
        reverse_bytes(character, at);
    }
    reverse_bytes(start, end);
}

/* The end of the piece that runs left to right from `at`. Words hold together across spaces, and
 * numbers only across a sign, as in 12:30. */
static char *rightward_end(char *at, const char *end, enum text_flow first)
{
    char *last = at;
    for (bool has_word = first == RIGHTWARD; at < end && (has_word || *at != ' ');) {
        const enum text_flow next = take(&at, end);
        if (next == LEFTWARD)
            break;
        has_word |= next == RIGHTWARD;
        last = next == NEUTRAL ? last : at;
    }
    return last;
}

/* From the first letter that runs leftward to the last. */
static void narrow_to_leftward(char **start, char **end)
{
    char *first = NULL, *last = *start;
    for (char *at = *start; at < *end;) {
        char *character = at;
        if (take(&at, *end) == LEFTWARD) {
            first = first ? first : character;
            last = at;
        }
    }
    *start = first ? first : last;
    *end = last;
}

static void restore_line(char *start, char *end)
{
    size_t counts[LEFTWARD + 1] = {0};
    for (char *at = start; at < end;)
        counts[take(&at, end)]++;
    if (counts[LEFTWARD] <= counts[RIGHTWARD])
        narrow_to_leftward(&start, &end);
    for (char *at = start; at < end;) {
        char *piece = at;
        const enum text_flow first = take(&at, end);
        if (first == DIGIT || first == RIGHTWARD) {
            at = rightward_end(at, end, first);
            reverse(piece, at);
        }
    }
    reverse(start, end);
}

void direction_restore(char *text)
{
    while (*text) {
        char *end = text + strcspn(text, "\n");
        restore_line(text, end);
        text = end + (*end != '\0');
    }
}
