/* It is always PyYAML's dump of a list of short texts, an item to a line; any other YAML is
 * refused. */
#include "model/paddle_dictionary.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

#define KEY "character_dict:"

/* `at` follows a backslash. Returns what follows the escape, or NULL. */
static const char *unescape(const char *at, struct buffer *out)
{
    static const char letters[] = "\"\\/ tN_LP";
    static const uint32_t codes[] = {'"', '\\', '/', ' ', '\t', 0x85, 0xA0, 0x2028, 0x2029};
    const size_t digits = *at == 'x' ? 2 : *at == 'u' ? 4 : *at == 'U' ? 8 : 0;
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (digits ? strspn(at + 1, "0123456789abcdefABCDEF") < digits : !letter)
        return NULL;
    char hex[9] = "", bytes[4];
    memcpy(hex, at + 1, digits);
    const unsigned long code = digits ? strtoul(hex, NULL, 16) : codes[letter - letters];
    if (code == 0 || code == '\n' || code == '\r' || code > 0x10FFFF)
        return NULL;
    buffer_append(out, bytes, utf8_encode((uint32_t)code, bytes));
    return at + 1 + digits;
}

static bool add_item(const char *at, const char *end, struct buffer *out)
{
    while (end > at && end[-1] == ' ')
        end--;
    const char quote = *at;
    if (quote != '\'' && quote != '"') {
        buffer_append(out, at, end - at);
        return end > at;
    }
    if (end - at < 3 || *--end != quote)
        return false;
    for (at++; at && at < end;) {
        if (quote == '"' && *at == '\\') {
            at = unescape(at + 1, out);
        } else if (*at == quote && (quote == '"' || *++at != quote)) {
            return false;
        } else {
            buffer_append(out, at++, 1);
        }
    }
    return at == end;
}

int paddle_dictionary_parse(const char *text, struct buffer *labels, struct error *e)
{
    const char *at = strstr(text, KEY);
    int count = 0;
    for (at = at ? at + strlen(KEY) : ""; (at += strspn(at, " \r\n"))[0] == '-' && at[1] == ' ';) {
        const char *end = at + strcspn(at, "\r\n");
        count++;
        if (!add_item(at + 2, end, labels))
            return fail(e, ERR_BAD_MODEL, "item %d of character_dict is no text on one line",
                        count);
        buffer_puts(labels, "\n");
        at = end;
    }
    if (count == 0)
        return fail(e, ERR_BAD_MODEL, "it has no character_dict with an item on each line");
    return labels->failed ? fail_no_memory(e) : 0;
}
