#include "ocr/warnings.h"

#include <stdio.h>
#include <string.h>

static bool are_of_one_kind(char low, char high)
{
    return (low >= '0' && high <= '9') || (low >= 'a' && high <= 'z') ||
           (low >= 'A' && high <= 'Z');
}

/* The first "0-9" or the like whose inner characters the alphabet lacks, or NULL. */
static const char *find_range(const char *alphabet)
{
    bool has[256] = {0};
    for (const char *at = alphabet; *at; at++)
        has[(unsigned char)*at] = true;
    for (const char *at = alphabet; at[0] && at[1] && at[2]; at++) {
        if (at[1] != '-' || at[0] >= at[2] || !are_of_one_kind(at[0], at[2]))
            continue;
        for (int inner = at[0] + 1; inner < at[2]; inner++)
            if (!has[inner])
                return at;
    }
    return NULL;
}

static int warn(const char *text, struct text_list *out, struct pool *pool, struct error *e)
{
    return text_list_add(out, text, pool) ? 0 : fail_no_memory(e);
}

static int check_alphabet(const char *alphabet, struct text_list *out, struct pool *pool,
                          struct error *e)
{
    const char *range = find_range(alphabet);
    if (!range)
        return 0;
    char text[160];
    snprintf(text, sizeof text,
             "'%.3s' in 'alphabet' is three characters, not a range; list every character, or use "
             "'pattern' with [%.3s]+",
             range, range);
    return warn(text, out, pool, e);
}

static int check_plus(const char *name, const char *value, const char *value_that_lost_one,
                      struct text_list *out, struct pool *pool, struct error *e)
{
    if (!value || value != value_that_lost_one)
        return 0;
    char text[160];
    snprintf(text, sizeof text,
             "a + in '%s' was read as a space, as in any URL or form; write %%2B for a plus sign, "
             "or %%20 for a space",
             name);
    return warn(text, out, pool, e);
}

int ocr_warnings(const struct ocr_options *o, struct text_list *out, struct pool *pool,
                 struct error *e)
{
    if (check_plus("pattern", o->pattern, o->lost_plus.pattern, out, pool, e) < 0 ||
        check_plus("alphabet", o->alphabet, o->lost_plus.alphabet, out, pool, e) < 0)
        return -1;
    return o->alphabet ? check_alphabet(o->alphabet, out, pool, e) : 0;
}
