#include <ini.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 200 }; /* as in inih */

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]);)
        text[--end] = '\0';
    return text;
}

int ini_parse_stream(char *(*next_line)(char *out, int capacity, void *stream), void *stream,
                     int (*on_setting)(void *user, const char *section, const char *key,
                                       const char *value),
                     void *user)
{
    char bytes[LINE_BYTES], section[LINE_BYTES] = "";
    for (int number = 1; next_line(bytes, sizeof bytes, stream); number++) {
        char *line = trim(bytes), *mark = strpbrk(line, *line == '[' ? "]" : "=:");
        if (!*line)
            continue;
        if (!mark)
            return number;
        if (*line == '[') {
            snprintf(section, sizeof section, "%.*s", (int)(mark - line - 1), line + 1);
            continue;
        }
        *mark = '\0';
        if (!on_setting(user, section, trim(line), trim(mark + 1)))
            return number;
    }
    return 0;
}
