/* Option tables. A row names a field of some struct and says what it may hold; flags, query
 * strings, JSON, config files, --help and the OpenAPI document all go by the same rows. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/text_list.h"

struct json_t; /* jansson's */

/* A table is an array of these, at most 64, ended by {0}. */
struct option_spec {
    const char *name; /* in lower case with '_'; users may also write '-' and capitals */
    size_t offset;
    const struct option_type *type;
    const char *preset;       /* the default, as a user would write it; else the field is zero */
    double min, max;          /* of a number. `max` alone: bytes of a text, items of a list */
    const char *const *words; /* of an option_word, ended by NULL */
    const char *value_name;   /* for --help, such as "DIR" */
    char flag;                /* a one-letter form on the command line, such as 'o' */
    const char *help;         /* whole sentences */
};
#define OPTION_FIELD(type, field) .name = #field, .offset = offsetof(type, field)
#define OPTION_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* One source of values, such as a query string or a config file, being stored in one struct.
 * Make a new one for each source: within a source a repeated key adds to a list, and a later
 * source replaces that list. So a plain copy of the struct can inherit from the original. */
struct option_target {
    const struct option_spec *table;
    void *values;
    struct pool *pool;        /* owns the texts and lists */
    unsigned long long given; /* a bit for each row that this source has set */
};

struct option_type {
    /* `text` is valid UTF-8 (but see `any_bytes`), and lasts only for the call. */
    int (*parse)(const struct option_spec *spec, const char *text, void *field, struct pool *pool,
                 struct error *e);
    /* Appends the value in a form that `parse` takes. May be NULL for a type never printed. */
    void (*print)(const struct option_spec *spec, const void *field, struct buffer *out);
    /* Its JSON Schema. May be NULL for a type that OpenAPI never sees. */
    struct json_t *(*schema)(const struct option_spec *spec);
    const char *value_name;
    bool any_bytes; /* a path need not be UTF-8 */
    enum {
        TAKES_STRING,
        TAKES_BOOLEAN,
        TAKES_NUMBER,
        TAKES_NUMBERS,
        TAKES_STRINGS
    } takes; /* JSON */
};

/* Each with the type of its field. */
extern const struct option_type option_bool;    /* bool: true/false, 1/0, yes/no, on/off */
extern const struct option_type option_int;     /* int, from min to max */
extern const struct option_type option_size;    /* size_t, from min to max; also 64K, 32MiB, 1G */
extern const struct option_type option_seconds; /* double, from min to max; also 10s, 250ms */
extern const struct option_type option_word;    /* an enum or int: the index in `words` */
extern const struct option_type option_text;    /* const char *; the empty text is NULL */
extern const struct option_type option_path;    /* the same, but of any bytes */
extern const struct option_type option_texts;   /* struct text_list; an empty text adds nothing */
extern const struct option_type option_paths;   /* the same, but of any bytes */

/* Stores each row's preset. The struct must have been zeroed. */
int options_preset(const struct option_spec *table, void *values, struct pool *pool,
                   struct error *e);
/* NULL if there is no such row. */
const struct option_spec *option_find(const struct option_spec *table, const char *key);
/* The name that a mistyped key was most likely meant to be, or NULL if none is close. */
const char *option_nearest(const struct option_spec *table, const char *key);

/* Errors are ERR_BAD_OPTION (ERR_TOO_LARGE past the `max` of a text or list), and name the option.
 * That for an unknown key names the nearest one, and lists them all. `text` needs no NUL at its
 * end; NULL, as for "?luma", is the empty text, which switches an option_bool on. */
int option_set(struct option_target *target, const char *key, const char *text, size_t size,
               struct error *e);
/* Takes a value of the option's own JSON type, or a string as option_set does. null sets nothing.
 */
int option_set_json(struct option_target *target, const char *key, const struct json_t *value,
                    struct error *e);
/* Whether this source has set it. */
bool option_given(const struct option_target *target, const char *key);

/* Appends a "name = value" line for each row, or for each item of a list, as in a config file. */
void options_print(const struct option_spec *table, const void *values, struct buffer *out);
/* The JSON Schema of one option, with its description and default. */
struct json_t *option_schema(const struct option_spec *spec);
