/* The types of option that any table may use. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/options.h"
#include "base/utf8.h"

/* The index of a word in a list ended by NULL, or -1. */
static int find_word(const char *const *words, const char *text)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static int parse_bool(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    static const char *const words[] = {"true", "false", "1",   "0", "yes",
                                        "no",   "on",    "off", "",  NULL};
    (void)spec, (void)pool;
    int index = find_word(words, text);
    if (index < 0)
        return fail(e, ERR_BAD_OPTION, "'%.40s' is neither true nor false", text);
    *(bool *)field = index % 2 == 0;
    return 0;
}

static void print_bool(const struct option_spec *spec, const void *field, struct buffer *out)
{
    (void)spec;
    buffer_puts(out, *(const bool *)field ? "true" : "false");
}

static json_t *bool_schema(const struct option_spec *spec)
{
    (void)spec;
    return json_pack("{ss}", "type", "boolean");
}

const struct option_type option_bool = {
    .parse = parse_bool, .print = print_bool, .schema = bool_schema, .takes = TAKES_BOOLEAN};

struct unit {
    const char *name;
    double factor;
};

/* A decimal number and one of the units, within the row's range. */
static int parse_quantity(const struct option_spec *spec, const char *text,
                          const struct unit *units, bool whole, const char *kind, double *out,
                          struct error *e)
{
    char *end;
    double number = strtod(text, &end);
    bool decimal = end > text && text + strspn(text, " +-.0123456789eE") >= end;
    const char *suffix = end + strspn(end, " ");
    while (units->name && strcasecmp(units->name, suffix) != 0)
        units++;
    if (!decimal || !units->name)
        return fail(e, ERR_BAD_OPTION, "'%.40s' is not %s", text, kind);
    number *= units->factor;
    if (!(number >= spec->min && number <= spec->max))
        return fail(e, ERR_BAD_OPTION, "%.40s is outside the range from %.15g to %.15g", text,
                    spec->min, spec->max);
    if (whole && number != (double)(long long)number)
        return fail(e, ERR_BAD_OPTION, "'%.40s' is not a whole number", text);
    *out = number;
    return 0;
}

static int parse_int(const struct option_spec *spec, const char *text, void *field,
                     struct pool *pool, struct error *e)
{
    static const struct unit units[] = {{"", 1}, {0}};
    (void)pool;
    double number;
    if (parse_quantity(spec, text, units, true, "a whole number", &number, e) < 0)
        return -1;
    *(int *)field = (int)number;
    return 0;
}

static void print_int(const struct option_spec *spec, const void *field, struct buffer *out)
{
    (void)spec;
    buffer_printf(out, "%d", *(const int *)field);
}

static json_t *int_schema(const struct option_spec *spec)
{
    return json_pack("{sssIsI}", "type", "integer", "minimum", (json_int_t)spec->min, "maximum",
                     (json_int_t)spec->max);
}

const struct option_type option_int = {.parse = parse_int,
                                       .print = print_int,
                                       .schema = int_schema,
                                       .value_name = "N",
                                       .takes = TAKES_NUMBER};

static int parse_size(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    static const struct unit units[] = {{"", 1},         {"B", 1},         {"K", 1 << 10},
                                        {"KB", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20},
                                        {"MB", 1 << 20}, {"MiB", 1 << 20}, {"G", 1 << 30},
                                        {"GB", 1 << 30}, {"GiB", 1 << 30}, {0}};
    (void)pool;
    double number;
    if (parse_quantity(spec, text, units, true, "a size, such as 4096, 64K or 32M", &number, e) < 0)
        return -1;
    *(size_t *)field = (size_t)number;
    return 0;
}

static void print_size(const struct option_spec *spec, const void *field, struct buffer *out)
{
    (void)spec;
    size_t size = *(const size_t *)field;
    if (size > 0 && size % MIB == 0)
        buffer_printf(out, "%zuM", size / MIB);
    else
        buffer_printf(out, "%zu", size);
}

const struct option_type option_size = {.parse = parse_size,
                                        .print = print_size,
                                        .schema = int_schema,
                                        .value_name = "SIZE",
                                        .takes = TAKES_NUMBER};

static int parse_seconds(const struct option_spec *spec, const char *text, void *field,
                         struct pool *pool, struct error *e)
{
    static const struct unit units[] = {{"", 1},   {"s", 1},    {"sec", 1},  {"ms", 1e-3},
                                        {"m", 60}, {"min", 60}, {"h", 3600}, {0}};
    (void)pool;
    return parse_quantity(spec, text, units, false, "a time, such as 10, 2.5s or 250ms", field, e);
}

static void print_seconds(const struct option_spec *spec, const void *field, struct buffer *out)
{
    (void)spec;
    buffer_printf(out, "%gs", *(const double *)field);
}

const struct option_type option_seconds = {
    .parse = parse_seconds, .print = print_seconds, .value_name = "TIME", .takes = TAKES_NUMBER};

static int parse_word(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    (void)pool;
    int index = find_word(spec->words, text);
    if (index >= 0) {
        *(int *)field = index;
        return 0;
    }
    error_format(e, ERR_BAD_OPTION, "'%.40s' is not one of: %s", text, spec->words[0]);
    for (size_t i = 1; spec->words[i]; i++)
        error_format(e, ERR_BAD_OPTION, "%s, %s", e->text, spec->words[i]);
    return -1;
}

static void print_word(const struct option_spec *spec, const void *field, struct buffer *out)
{
    int index = *(const int *)field;
    buffer_puts(out, index >= 0 ? spec->words[index] : "");
}

static json_t *word_schema(const struct option_spec *spec)
{
    json_t *words = json_array();
    for (size_t i = 0; spec->words[i]; i++)
        json_array_append_new(words, json_string(spec->words[i]));
    return json_pack("{ssso}", "type", "string", "enum", words);
}

const struct option_type option_word = {
    .parse = parse_word, .print = print_word, .schema = word_schema};

static int parse_text(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    if (spec->max > 0 && strlen(text) > (size_t)spec->max)
        return fail(e, ERR_TOO_LARGE, "longer than the limit of %.0f bytes", spec->max);
    const char *copy = *text ? pool_strdup(pool, text) : NULL;
    if (*text && !copy)
        return fail_no_memory(e);
    *(const char **)field = copy;
    return 0;
}

static void print_text(const struct option_spec *spec, const void *field, struct buffer *out)
{
    (void)spec;
    const char *text = *(const char *const *)field;
    buffer_puts(out, text ? printable(text).text : "");
}

static json_t *text_schema(const struct option_spec *spec)
{
    (void)spec;
    return json_pack("{ss}", "type", "string");
}

const struct option_type option_text = {
    .parse = parse_text, .print = print_text, .schema = text_schema, .value_name = "TEXT"};
const struct option_type option_path = {
    .parse = parse_text, .print = print_text, .value_name = "PATH", .any_bytes = true};

static int parse_item(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    struct text_list *list = field;
    if (!*text)
        return 0;
    if (spec->max > 0 && list->count >= (size_t)spec->max)
        return fail(e, ERR_TOO_LARGE, "more than the limit of %.0f items", spec->max);
    return text_list_add(list, text, pool) ? 0 : fail_no_memory(e);
}

static json_t *texts_schema(const struct option_spec *spec)
{
    return json_pack("{ssso}", "type", "array", "items", text_schema(spec));
}

const struct option_type option_texts = {
    .parse = parse_item, .schema = texts_schema, .value_name = "TEXT", .takes = TAKES_STRINGS};
const struct option_type option_paths = {
    .parse = parse_item, .value_name = "PATH", .any_bytes = true, .takes = TAKES_STRINGS};
