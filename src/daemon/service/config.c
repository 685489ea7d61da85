/* The config file: INI, however people save and type it. */
#include <string.h>
#include <strings.h>

#include "daemon/service/settings.h"

struct config {
    struct settings *settings;
    struct option_target target;
    const char *section;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* The length of a line without a "# comment" at its end. */
static size_t without_comment(const char *line, size_t length)
{
    char quote = '\0';
    for (size_t i = 0; i < length; i++) {
        bool starts_word = i == 0 || is_blank(line[i - 1]);
        if (quote) {
            quote = line[i] == quote ? '\0' : quote;
        } else if (is_quote(line[i]) && (starts_word || line[i - 1] == '=')) {
            quote = line[i];
        } else if (starts_word && (line[i] == '#' || line[i] == ';')) {
            length = i;
        }
    }
    return length;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && is_blank(text[end - 1]);)
        text[--end] = '\0';
    return text;
}

/* Sections are only headings. Others are refused, as [jp] would seem to set something for one
 * model. */
static int check_section(const char *section, struct error *e)
{
    static const char *const known[] = {"",       "cnocrd", "server", "models",
                                        "access", "limits", "log"};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcasecmp(section, known[i]) == 0)
            return 0;
    return fail(e, ERR_BAD_CONFIG,
                "the section [%s] above is unknown; leave it out, or use [server], [models], "
                "[access], [limits] or [log]",
                section);
}

static int set(struct config *c, const char *key, const char *value, struct error *e)
{
    const struct option_spec *spec = option_find(settings_table, key);
    if (!spec) {
        const char *nearest = option_nearest(settings_table, key);
        if (nearest)
            return fail(e, ERR_BAD_CONFIG, "unknown setting '%s'; did you mean '%s'?", key,
                        nearest);
        return fail(e, ERR_BAD_CONFIG, "unknown setting '%s'; 'cnocrd serve --help' lists them",
                    key);
    }
    if (spec->type->takes != TAKES_STRINGS && option_given(&c->target, key))
        return fail(e, ERR_BAD_CONFIG, "'%s' is already set above; keep one of the two", key);
    size_t length = strlen(value);
    if (is_quote(value[0])) {
        if (length < 2 || value[length - 1] != value[0])
            return fail(e, ERR_BAD_CONFIG, "the value of '%s' lacks its closing quote", key);
        value++;
        length -= 2;
    }
    if (length == 0 && spec->type == &option_bool)
        return fail(e, ERR_BAD_CONFIG, "'%s' has no value; write true or false", key);
    return option_set(&c->target, key, value, length, e) < 0 ? -1 : settings_check(c->settings, e);
}

static int parse_line(struct config *c, char *line, struct error *e)
{
    line[without_comment(line, strlen(line))] = '\0';
    line = trim(line);
    if (!*line)
        return 0;
    if (strstr(line, "\xc2\xa0") && !strchr(line, '"'))
        return fail(e, ERR_BAD_CONFIG,
                    "the line holds a no-break space, as text from a web page may; type a plain "
                    "one, or put the value in double quotes");
    char *mark = strpbrk(line, *line == '[' ? "]" : "=:");
    if (!mark)
        return fail(e, ERR_BAD_CONFIG, "expected 'key = value', '[section]' or '# comment'");
    *mark = '\0';
    if (*line == '[') {
        c->section = line + 1;
        return 0;
    }
    return check_section(c->section, e) < 0 ? -1 : set(c, trim(line), trim(mark + 1), e);
}

int settings_parse(struct settings *settings, const char *name, const char *text, size_t size,
                   struct error *e)
{
    if (memchr(text, '\0', size))
        return fail(e, ERR_BAD_CONFIG, "%s: this is UTF-16, or not text; save it as UTF-8", name);
    struct config config = {settings, {settings_table, settings, &settings->pool, 0}, ""};
    char *rest = pool_strndup(&settings->pool, text, size);
    if (!rest)
        return fail_no_memory(e);
    rest += strncmp(rest, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (int number = 1; *rest; number++) {
        char *line = rest, *end = line + strcspn(line, "\r\n");
        rest = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
        *end = '\0';
        if (parse_line(&config, line, e) < 0) {
            e->cause = ERR_BAD_CONFIG;
            return fail_in(e, "%s:%d", name, number);
        }
    }
    return 0;
}
