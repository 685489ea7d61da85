#include "base/options.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

enum { KEY_MAX = 48 }; /* no name is longer */

static char fold(char c)
{
    if (c >= 'A' && c <= 'Z')
        return (char)(c - 'A' + 'a');
    return c == '-' ? '_' : c;
}

const struct option_spec *option_find(const struct option_spec *table, const char *key)
{
    for (const struct option_spec *spec = table; spec->name; spec++) {
        size_t i = 0;
        while (key[i] && fold(key[i]) == spec->name[i])
            i++;
        if (!key[i] && !spec->name[i])
            return spec;
    }
    return NULL;
}

/* The letters to add, drop, change or swap, to turn one into the other. */
static int edit_distance(const char *key, const char *name)
{
    size_t rows = strnlen(key, KEY_MAX), columns = strnlen(name, KEY_MAX);
    int d[KEY_MAX + 1][KEY_MAX + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = (int)(i + j);
                continue;
            }
            int changed = d[i - 1][j - 1] + (fold(key[i - 1]) != name[j - 1]);
            d[i][j] = MIN(changed, MIN(d[i - 1][j], d[i][j - 1]) + 1);
            if (i > 1 && j > 1 && fold(key[i - 1]) == name[j - 2] &&
                fold(key[i - 2]) == name[j - 1])
                d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
        }
    }
    return d[rows][columns];
}

const char *option_nearest(const struct option_spec *table, const char *key)
{
    const char *nearest = NULL;
    int length = (int)strnlen(key, KEY_MAX);
    int least = length / 3 + 2;
    for (const struct option_spec *spec = table; spec->name; spec++) {
        int distance = edit_distance(key, spec->name);
        if (length >= 3 && (strcasestr(spec->name, key) || strcasestr(key, spec->name)))
            distance = MIN(distance, 2);
        if (distance < least) {
            least = distance;
            nearest = spec->name;
        }
    }
    return nearest;
}

static int fail_unknown(const struct option_spec *table, const char *key, struct error *e)
{
    struct buffer hint = {0};
    const char *nearest = option_nearest(table, key);
    if (nearest)
        buffer_printf(&hint, " (did you mean '%s'?)", nearest);
    for (const struct option_spec *spec = table; spec->name; spec++)
        buffer_printf(&hint, "%s%s", spec == table ? "; the options are " : ", ", spec->name);
    error_format(e, ERR_BAD_OPTION, "unknown option '%.*s'%s", KEY_MAX, key,
                 hint.data && !hint.failed ? hint.data : "");
    buffer_free(&hint);
    return -1;
}

static unsigned long long bit_of(const struct option_target *target, const struct option_spec *spec)
{
    return 1ULL << (spec - target->table);
}

bool option_given(const struct option_target *target, const char *key)
{
    const struct option_spec *spec = option_find(target->table, key);
    return spec && target->given & bit_of(target, spec);
}

/* The field, with its list emptied if an earlier source made it. */
static void *open_field(struct option_target *target, const struct option_spec *spec)
{
    void *field = (char *)target->values + spec->offset;
    if (spec->type->takes == TAKES_STRINGS && !(target->given & bit_of(target, spec)))
        *(struct text_list *)field = (struct text_list){0};
    target->given |= bit_of(target, spec);
    return field;
}

static int store_text(struct option_target *target, const struct option_spec *spec,
                      const char *text, size_t size, struct error *e)
{
    if (memchr(text, '\0', size))
        return fail(e, ERR_BAD_OPTION, "the value holds a NUL character");
    if (!spec->type->any_bytes && !utf8_is_text(text, size))
        return fail(e, ERR_BAD_OPTION, "the value is not UTF-8");
    struct buffer copy = {0};
    buffer_append(&copy, text, size);
    int status = copy.failed ? fail_no_memory(e)
                             : spec->type->parse(spec, size ? copy.data : "",
                                                 open_field(target, spec), target->pool, e);
    buffer_free(&copy);
    return status;
}

static int store_strings(struct option_target *target, const struct option_spec *spec,
                         const json_t *array, struct error *e)
{
    open_field(target, spec);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!json_is_string(item))
            return fail(e, ERR_BAD_OPTION, "item %zu is not a string; put it in quotes", i + 1);
        if (store_text(target, spec, json_string_value(item), json_string_length(item), e) < 0)
            return -1;
    }
    return 0;
}

/* Where there are only strings, as in a form, a list may still be written as a JSON array. */
static int store_typed_text(struct option_target *target, const struct option_spec *spec,
                            const char *text, size_t size, struct error *e)
{
    if (spec->type != &option_texts || size < 2 || text[0] != '[')
        return store_text(target, spec, text, size, e);
    json_t *array = json_loadb(text, size, 0, NULL);
    bool is_list = array && (!json_array_size(array) || json_is_string(json_array_get(array, 0)));
    int status =
        is_list ? store_strings(target, spec, array, e) : store_text(target, spec, text, size, e);
    json_decref(array);
    return status;
}

/* A number, or an array of them, is stored as its text would be. */
static int store_numbers(struct option_target *target, const struct option_spec *spec,
                         const json_t *value, struct error *e)
{
    enum { NUMBERS_MAX = 16 };
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (count == 0 || count > NUMBERS_MAX)
        return fail(e, ERR_BAD_OPTION, "an array of %zu items does not fit", count);
    char text[NUMBERS_MAX * 32];
    int size = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_is_number(item))
            return fail(e, ERR_BAD_OPTION, "item %zu is not a number", i + 1);
        size += snprintf(text + size, sizeof text - size, "%s%.15g", i ? "," : "",
                         json_number_value(item));
    }
    return store_text(target, spec, text, size, e);
}

static int store_json(struct option_target *target, const struct option_spec *spec,
                      const json_t *value, struct error *e)
{
    static const char *const wanted[] = {
        [TAKES_STRING] = "a string",
        [TAKES_BOOLEAN] = "true or false",
        [TAKES_NUMBER] = "a number",
        [TAKES_NUMBERS] = "an array of numbers, or a string",
        [TAKES_STRINGS] = "an array of strings",
    };
    int takes = spec->type->takes;
    if (json_is_string(value))
        return store_typed_text(target, spec, json_string_value(value), json_string_length(value),
                                e);
    if (json_is_boolean(value) && takes == TAKES_BOOLEAN)
        return store_text(target, spec, json_is_true(value) ? "1" : "0", 1, e);
    if ((json_is_number(value) && (takes == TAKES_NUMBER || takes == TAKES_BOOLEAN)) ||
        (json_is_array(value) && takes == TAKES_NUMBERS))
        return store_numbers(target, spec, value, e);
    if (json_is_array(value) && takes == TAKES_STRINGS)
        return store_strings(target, spec, value, e);
    return fail(e, ERR_BAD_OPTION, "the value must be %s", wanted[takes]);
}

int option_set(struct option_target *target, const char *key, const char *text, size_t size,
               struct error *e)
{
    const struct option_spec *spec = option_find(target->table, key);
    if (!spec)
        return fail_unknown(target->table, key, e);
    if (store_typed_text(target, spec, text ? text : "", text ? size : 0, e) < 0)
        return fail_in(e, "option '%s'", spec->name);
    return 0;
}

int option_set_json(struct option_target *target, const char *key, const json_t *value,
                    struct error *e)
{
    const struct option_spec *spec = option_find(target->table, key);
    if (!spec)
        return fail_unknown(target->table, key, e);
    if (!json_is_null(value) && store_json(target, spec, value, e) < 0)
        return fail_in(e, "option '%s'", spec->name);
    return 0;
}

int options_preset(const struct option_spec *table, void *values, struct pool *pool,
                   struct error *e)
{
    struct option_target target = {.table = table, .values = values, .pool = pool};
    for (const struct option_spec *spec = table; spec->name; spec++)
        if (spec->preset &&
            option_set(&target, spec->name, spec->preset, strlen(spec->preset), e) < 0)
            return -1;
    return 0;
}

void options_print(const struct option_spec *table, const void *values, struct buffer *out)
{
    for (const struct option_spec *spec = table; spec->name; spec++) {
        const void *field = (const char *)values + spec->offset;
        const struct text_list *list = spec->type->takes == TAKES_STRINGS ? field : NULL;
        for (size_t i = 0; list && i < list->count; i++)
            buffer_printf(out, "%s = %s\n", spec->name, printable(list->items[i]).text);
        if (list ? list->count > 0 : !spec->type->print)
            continue;
        buffer_printf(out, "%s = ", spec->name);
        if (!list)
            spec->type->print(spec, field, out);
        if (!out->failed && out->data[out->size - 1] == ' ')
            out->size--;
        buffer_puts(out, "\n");
    }
}

json_t *option_schema(const struct option_spec *spec)
{
    json_t *schema = spec->type->schema(spec);
    json_object_set_new(schema, "description", json_string(spec->help));
    if (!spec->preset)
        return schema;
    bool typed = spec->type->takes == TAKES_BOOLEAN || spec->type->takes == TAKES_NUMBER;
    json_object_set_new(schema, "default",
                        typed ? json_loads(spec->preset, JSON_DECODE_ANY, NULL)
                              : json_string(spec->preset));
    return schema;
}
