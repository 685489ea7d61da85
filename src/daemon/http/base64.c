#include "daemon/http/base64.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

enum { NO_DIGIT = 0x80, SPACE, PADDING };

static uint8_t values[256];

static void fill_values(void)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    memset(values, NO_DIGIT, sizeof values);
    for (int i = 0; digits[i]; i++)
        values[(uint8_t)digits[i]] = i;
    values['-'] = values['+'];
    values['_'] = values['/'];
    values[' '] = values['\t'] = values['\r'] = values['\n'] = SPACE;
    values['='] = PADDING;
}

static size_t prefix_length(const char *text, size_t size)
{
    const char *comma = memchr(text, ',', MIN(size, 256));
    return comma && size > 5 && strncasecmp(text, "data:", 5) == 0 ? comma + 1 - text : 0;
}

/* The fast path: the number of groups of four digits, up to the first other character. */
static size_t decode_groups(const uint8_t *in, size_t size, uint8_t *out)
{
    size_t groups = 0;
    for (; groups < size / 4; groups++, in += 4, out += 3) {
        uint32_t a = values[in[0]], b = values[in[1]], c = values[in[2]], d = values[in[3]];
        if ((a | b | c | d) & NO_DIGIT)
            break;
        uint32_t bits = a << 18 | b << 12 | c << 6 | d;
        out[0] = bits >> 16;
        out[1] = bits >> 8;
        out[2] = bits;
    }
    return groups;
}

int base64_decode(char *text, size_t *size, struct error *e)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_values);

    uint8_t *bytes = (uint8_t *)text;
    size_t written = 0;
    uint32_t bits = 0, bit_count = 0;
    bool padded = false;
    for (size_t at = prefix_length(text, *size); at < *size; at++) {
        if (bit_count == 0 && !padded) {
            size_t groups = decode_groups(bytes + at, *size - at, bytes + written);
            written += 3 * groups;
            at += 4 * groups;
            if (at == *size)
                break;
        }
        uint8_t value = values[bytes[at]];
        if (value == NO_DIGIT || (value < NO_DIGIT && padded))
            return fail(e, ERR_BAD_REQUEST,
                        "not base64 at character %zu; send the file's bytes, encoded, and not a "
                        "path or a URL",
                        at + 1);
        padded |= value == PADDING;
        if (value > NO_DIGIT)
            continue;
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[written++] = bits >> bit_count;
        }
    }
    if (bit_count == 6)
        return fail(e, ERR_BAD_REQUEST, "the base64 text is cut short; send all of it");
    *size = written;
    return 0;
}
