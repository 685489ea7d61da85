/* The config file. inih parses it; the reader here first evens out how people save and type. */
#include <ini.h>
#include <string.h>
#include <strings.h>

#include "daemon/service/settings.h"

struct config {
    const char *at, *end;
    int line; /* the last one handed to inih */
    struct settings *settings;
    struct option_target target;
    struct error *error;
    bool failed;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* The length of a line without a "# comment" at its end, which inih would keep in the value. */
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
    while (length > 0 && is_blank(line[length - 1]))
        length--;
    return length;
}

/* Indentation goes too: inih would take such a line for more of the value above it. */
static char *next_line(char *out, int capacity, void *context)
{
    struct config *c = context;
    if (c->failed || c->at == c->end)
        return NULL;
    c->line++;
    while (c->at < c->end && is_blank(*c->at))
        c->at++;
    const char *start = c->at;
    while (c->at < c->end && *c->at != '\n' && *c->at != '\r')
        c->at++;
    size_t length = without_comment(start, c->at - start);
    c->at += c->at < c->end && *c->at == '\r';
    c->at += c->at < c->end && *c->at == '\n';

    if (length + 3 > (size_t)capacity) {
        c->failed = fail(c->error, ERR_BAD_CONFIG,
                         "the line is longer than %d bytes; give this setting as a flag or a "
                         "CNOCRD_* variable",
                         capacity - 3);
        return NULL;
    }
    if (memmem(start, length, "\xc2\xa0", 2) && !memchr(start, '"', length)) {
        c->failed = fail(c->error, ERR_BAD_CONFIG,
                         "the line holds a no-break space, as text from a web page may; type a "
                         "plain one, or put the value in double quotes");
        return NULL;
    }
    memcpy(out, start, length);
    memcpy(out + length, "\n", 2);
    return out;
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

static int on_setting(void *context, const char *section, const char *key, const char *value)
{
    struct config *c = context;
    c->failed = check_section(section, c->error) < 0 || set(c, key, value, c->error) < 0;
    return !c->failed;
}

int settings_parse(struct settings *settings, const char *name, const char *text, size_t size,
                   struct error *e)
{
    if (memchr(text, '\0', size))
        return fail(e, ERR_BAD_CONFIG, "%s: this is UTF-16, or not text; save it as UTF-8", name);
    struct config config = {
        .at = text + (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0),
        .end = text + size,
        .settings = settings,
        .target = {settings_table, settings, &settings->pool, 0},
        .error = e,
    };
    int first_fault = ini_parse_stream(next_line, &config, on_setting, &config);
    if (first_fault != 0 && (!config.failed || first_fault < config.line))
        return fail(e, ERR_BAD_CONFIG, "%s:%d: expected 'key = value', '[section]' or '# comment'",
                    name, first_fault);
    if (!config.failed)
        return 0;
    e->cause = ERR_BAD_CONFIG;
    return fail_in(e, "%s:%d", name, config.line);
}
