#include "ocr/warnings.h"

#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "model/model.h"
#include "text/sighting.h"
#include "text/words.h"

#define SURE_STRANGER 0.9F
/* An icon is unknown to the network too, but a line seldom has so many frames of those. */
#define UNKNOWN_IN_A_LINE 2.5F
enum { GENERAL_CLASSES = 10000 }; /* the bundled network for all scripts has more */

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

static bool network_has(const struct model *model, uint32_t code)
{
    for (int i = 0; model->subset.fates && i < model->labels->classes + model->subset.left_out; i++)
        if (model->subset.fates[i].code == code)
            return true;
    return false;
}

/* For a character that the model lacks. */
static const char *advice(const struct model *model, uint32_t code)
{
    const bool is_general = strcmp(model->origin, "bundled") == 0 &&
                            model->labels->classes + model->subset.left_out > GENERAL_CLASSES;
    if (is_general && network_has(model, code))
        return "the model 'auto' has it";
    const bool is_of_known_script =
        code < 0x530 || (code >= 0x1E00 && code < 0x1F00) || is_square_code(code);
    return is_of_known_script && !is_general ? "try the model 'auto'" : "no bundled model has it";
}

static int warn_of_lack(const struct model *model, uint32_t code, const char *where,
                        const char *outcome, struct text_list *out, struct pool *pool,
                        struct error *e)
{
    char character[UTF8_MAX_BYTES + 1] = "";
    utf8_encode(code, character);
    struct buffer text = {0};
    buffer_printf(&text, "the model '%s' has no character '%s' (U+%04X), which is in %s, so %s; %s",
                  model->name, character, code, where, outcome, advice(model, code));
    const int status = text.failed ? fail_no_memory(e) : warn(text.data, out, pool, e);
    buffer_free(&text);
    return status;
}

/* The first such character of the texts, or 0. A sign that is lacking does little harm. */
static uint32_t first_lacking(const struct labels *labels, const struct text_list *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        const char *at = texts->items[i];
        uint32_t code, sign = 0;
        bool has_letters = false;
        for (size_t n; (n = utf8_decode(at, strnlen(at, UTF8_MAX_BYTES), &code)); at += n) {
            const bool lacks = !is_space_code(code) && !utf8_is_control(code) &&
                               !labels_have(labels, code) &&
                               symbol_of(labels, code).kind == SYMBOL_UNKNOWN;
            if (lacks && is_word_code(code))
                return code;
            has_letters |= is_word_code(code);
            sign = lacks && !sign ? code : sign;
        }
        if (sign && !has_letters)
            return sign;
    }
    return 0;
}

/* A character that only this model lacks, UNKNOWN_CODE for a run of others, or else 0. */
static uint32_t stranger_of(const struct lattice *lattice)
{
    float unknown = 0;
    for (int t = 0; t < lattice->count; t++) {
        const struct lattice_frame *frame = &lattice->frames[t];
        if (frame->unknown >= SURE_STRANGER && is_word_code(frame->stranger))
            return frame->stranger;
        unknown += frame->stranger == UNKNOWN_CODE ? frame->unknown : 0;
    }
    return unknown >= UNKNOWN_IN_A_LINE ? UNKNOWN_CODE : 0;
}

int ocr_warn_of_strangers(const struct model *model, const struct lettered *lines, size_t count,
                          struct text_list *out, struct pool *pool, struct error *e)
{
    uint32_t named = 0;
    bool has_unknown = false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = stranger_of(lines[i].lattice);
        has_unknown |= code == UNKNOWN_CODE;
        named = named || code == UNKNOWN_CODE ? named : code;
    }
    if (named && warn_of_lack(model, named, "the picture", "its line scores low", out, pool, e) < 0)
        return -1;
    return has_unknown
               ? warn("some text seems to be in a script that the model lacks, such as Thai, "
                      "Arabic, Hebrew or Devanagari, so it scores low; reading it needs "
                      "another model",
                      out, pool, e)
               : 0;
}

int ocr_warnings(const struct ocr_options *o, const struct model *model, struct text_list *out,
                 struct pool *pool, struct error *e)
{
    const uint32_t sought = first_lacking(model->labels, &o->find);
    const uint32_t chosen = first_lacking(model->labels, &o->choices);
    if ((sought && warn_of_lack(model, sought, "'find'", "that text may be there and not be found",
                                out, pool, e) < 0) ||
        (chosen && warn_of_lack(model, chosen, "'choices'",
                                "that choice may be there and not match", out, pool, e) < 0) ||
        check_plus("pattern", o->pattern, o->lost_plus.pattern, out, pool, e) < 0 ||
        check_plus("alphabet", o->alphabet, o->lost_plus.alphabet, out, pool, e) < 0)
        return -1;
    return o->alphabet ? check_alphabet(o->alphabet, out, pool, e) : 0;
}
