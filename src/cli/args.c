#include "cli/args.h"

#include <stdio.h>
#include <string.h>

#include "nn/exec/network.h"

enum { HELP_INDENT = 28, HELP_WIDTH = 100, KEY_BYTES = 64 };

const struct option_spec args_isa[] = {
    {OPTION_FIELD(struct network_options, isa), .type = &option_word, .words = isa_names,
     .preset = "auto", .help = "The instruction set of the kernels."},
    {OPTION_FIELD(struct network_options, precision), .type = &option_word,
     .words = precision_names, .preset = "auto",
     .help = "With float, no model computes in 8 bits."},
    {0},
};

/* Prints words from `column` on, and starts each further line at `indent`. */
static int print_wrapped(const char *text, int column, int indent)
{
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > HELP_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    return column;
}

struct flag_name {
    char text[KEY_BYTES];
};

static struct flag_name flag_name(const char *name)
{
    struct flag_name flag;
    snprintf(flag.text, sizeof flag.text, "--%s", name);
    for (char *c = flag.text; (c = strchr(c, '_'));)
        *c = '-';
    return flag;
}

static void print_option(const struct option_spec *spec)
{
    int column = spec->flag ? printf("  -%c, ", spec->flag) : printf("  ");
    column += printf("%s", flag_name(spec->name).text);
    const char *value = spec->value_name ? spec->value_name : spec->type->value_name;
    if (value)
        column += printf(" %s", value);
    for (size_t i = 0; !value && spec->words && spec->words[i]; i++)
        column += printf("%c%s", i ? '|' : ' ', spec->words[i]);
    if (column > HELP_INDENT - 2)
        printf("\n%*s", HELP_INDENT, "");
    else
        printf("%*s", HELP_INDENT - column, "");

    char note[128];
    column = print_wrapped(spec->help ? spec->help : "", HELP_INDENT, HELP_INDENT);
    if (spec->type->takes == TAKES_STRINGS)
        column = print_wrapped("May be repeated.", column, HELP_INDENT);
    if (spec->preset && *spec->preset && strcmp(spec->preset, "false") != 0) {
        snprintf(note, sizeof note, "Default: %s.", spec->preset);
        print_wrapped(note, column, HELP_INDENT);
    }
    putchar('\n');
}

static size_t table_count(const struct args *args)
{
    size_t count = 0;
    while (count < ARGS_MAX_TABLES && args->targets[count].table)
        count++;
    return count;
}

/* Whether an earlier table has a row of this name, which then wins. */
static bool is_hidden(const struct args *args, size_t table, const char *name)
{
    for (size_t t = 0; t < table; t++)
        if (option_find(args->targets[t].table, name))
            return true;
    return false;
}

static void print_help(const struct args *args)
{
    printf("Usage: cnocrd %s [OPTION]...%s%s\n\n%s\n", args->command->name,
           args->usage && *args->usage ? " " : "", args->usage ? args->usage : "",
           args->command->summary);
    if (args->details)
        printf("\n%s\n", args->details);
    puts("\nOptions:");
    for (size_t t = 0; t < table_count(args); t++)
        for (const struct option_spec *spec = args->targets[t].table; spec->name; spec++)
            if (!is_hidden(args, t, spec->name))
                print_option(spec);
    printf("  %-*s%s\n", HELP_INDENT - 2, "-h, --help", "Shows this help.");
}

struct found {
    struct option_target *target;
    const struct option_spec *spec;
};

/* By its one-letter form if `flag` is set, else by name. */
static struct found find(struct args *args, const char *name, char flag)
{
    for (size_t t = 0; t < table_count(args); t++) {
        const struct option_spec *table = args->targets[t].table;
        const struct option_spec *named = flag ? NULL : option_find(table, name);
        for (const struct option_spec *spec = table; spec->name; spec++)
            if (flag ? spec->flag == flag : spec == named)
                return (struct found){&args->targets[t], spec};
    }
    return (struct found){0};
}

static int fail_unknown(const struct args *args, const char *word, const char *key, struct error *e)
{
    const char *nearest = NULL;
    for (size_t t = 0; t < table_count(args) && !nearest; t++)
        nearest = option_nearest(args->targets[t].table, key);
    int length = (int)MIN(strcspn(word, "="), KEY_BYTES);
    if (nearest)
        return fail(e, ERR_BAD_OPTION, "unknown option '%.*s'; did you mean %s?", length, word,
                    flag_name(nearest).text);
    return fail(e, ERR_BAD_OPTION, "unknown option '%.*s'; 'cnocrd %s --help' lists them", length,
                word, args->command->name);
}

static bool is_switch(struct found found)
{
    return found.spec && found.spec->type->takes == TAKES_BOOLEAN;
}

static bool is_truth_value(const char *word)
{
    return word && (strcmp(word, "true") == 0 || strcmp(word, "false") == 0 ||
                    strcmp(word, "1") == 0 || strcmp(word, "0") == 0);
}

/* As in -j1. A long name after one hyphen, such as -model, is a mistake and no -m with "odel". */
static struct found find_joined(struct args *args, const char *letters, const char *key,
                                const char **value)
{
    const struct found found = find(args, key, letters[0]);
    if (!found.spec || is_switch(found) || find(args, key, '\0').spec)
        return (struct found){0};
    *value = letters + 1;
    return found;
}

/* Stores the option in `word`. Returns 1 if it used `next` as its value, else 0 or -1. */
static int parse_option(struct args *args, const char *word, const char *next, struct error *e)
{
    bool is_long = word[1] == '-';
    const char *start = word + (is_long ? 2 : 1);
    size_t length = strcspn(start, "=");
    const char *value = start[length] ? start + length + 1 : NULL;
    char key[KEY_BYTES];
    snprintf(key, sizeof key, "%.*s", (int)MIN(length, sizeof key - 1), start);

    struct found found = {0};
    if (is_long || length == 1)
        found = find(args, key, is_long ? '\0' : key[0]);
    else
        found = find_joined(args, start, key, &value);
    if (!found.spec && !value && strncmp(word, "--no-", 5) == 0 &&
        is_switch(find(args, key + 3, '\0'))) {
        found = find(args, key + 3, '\0');
        value = "false";
    }
    if (!found.spec)
        return fail_unknown(args, word, key, e);

    bool takes_next = !value && (!is_switch(found) || is_truth_value(next));
    if (takes_next && !next)
        return fail(e, ERR_BAD_OPTION, "%s needs a value", word);
    value = takes_next ? next : value;
    if (option_set(found.target, found.spec->name, value, value ? strlen(value) : 0, e) < 0)
        return -1;
    return takes_next;
}

static int check_operands(const struct args *args, struct error *e)
{
    const char *name = args->command->name;
    if (args->operand_count < args->min_operands)
        return fail(e, ERR_BAD_OPTION, "too few arguments; usage: cnocrd %s [OPTION]... %s", name,
                    args->usage);
    if (args->max_operands != ARGS_ANY && args->operand_count > args->max_operands)
        return fail(e, ERR_BAD_OPTION, "unexpected argument '%s'; see 'cnocrd %s --help'",
                    args->operands[args->max_operands], name);
    return 0;
}

int args_parse(struct args *args, int argc, char **argv, struct error *e)
{
    for (size_t t = 0; t < table_count(args); t++) {
        struct option_target *target = &args->targets[t];
        target->pool = target->pool ? target->pool : &args->pool;
        target->given = 0;
        if (!args->keep_values &&
            options_preset(target->table, target->values, target->pool, e) < 0)
            return -1;
    }
    args->operand_count = 0;
    args->operands = pool_alloc(&args->pool, argc, sizeof *args->operands);
    if (!args->operands)
        return fail_no_memory(e);

    bool only_operands = false;
    for (int i = 1; i < argc; i++) {
        if (only_operands || argv[i][0] != '-' || !argv[i][1]) {
            args->operands[args->operand_count++] = argv[i];
        } else if (strcmp(argv[i], "--") == 0) {
            only_operands = true;
        } else if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(args);
            return ARGS_HELPED;
        } else {
            int used = parse_option(args, argv[i], i + 1 < argc ? argv[i + 1] : NULL, e);
            if (used < 0)
                return -1;
            i += used;
        }
    }
    return check_operands(args, e);
}

void args_free(struct args *args)
{
    pool_free(&args->pool);
    args->operands = NULL;
}
