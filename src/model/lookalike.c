#include "model/lookalike.h"

#include <uchar.h>

enum { FULL_WIDTH_SHIFT = 0xFEE0, IDEOGRAPHIC_SPACE = 0x3000 };

#define TWIN U'≡'

/* Groups, each ended by a space, in which ≡ joins twins: Latin, then Cyrillic, then Greek. The
 * relation is not transitive: D and Q both pass for 0, but not for each other. Full-width forms
 * need no entry. */
static const char32_t groups[] =
    U"0O≡О≡Οo≡о≡ο〇○ 0D 0Q 1I≡І≡Ιl|丨Ⅰ 1i≡і 2Z≡Ζ 3З 5S≡Ѕs≡ѕ 6б 8B≡В≡Β "
    U"C≡Сc≡с K≡К≡Κk P≡Р≡Ρp≡р Uu VvⅤ Ww X≡Х≡Χx≡х×Ⅹ Z≡Ζz A≡А≡Α E≡Е≡Ε H≡Н≡Η J≡Ј M≡М≡Μ N≡Ν T≡Т≡Τ "
    U"Y≡ΥУ a≡а e≡е j≡ј y≡у Ë≡Ё ë≡ё Ï≡Ї≡Ϊ ï≡ї ó≡ό Г≡Γ П≡Π Ф≡Φ к≡κ μ≡\u00B5 Ω≡\u2126 "
    U"-‐−–—―─ー一 ~〜 :∶ /ノ丿 ·・• .。 ,、 '‘’′` \"“”″ +十 =二ニ <〈く >〉 [【〔 ]】〕 "
    U"カ力ヵ エ工ェ ロ口□ タ夕 ト卜 ハ八 チ千 オ才ォ ミ三 ヒ匕 ム厶 イ亻ィ "
    U"へヘ べベ ぺペ りリ "
    U"あぁ いぃ うぅ えぇ おぉ つっ やゃ ゆゅ よょ わゎ アァ ウゥ ツッ ヤャ ユュ ヨョ ワヮ ケヶ ";

uint32_t narrow_form(uint32_t code)
{
    if (code == IDEOGRAPHIC_SPACE)
        return ' ';
    return code >= '!' + FULL_WIDTH_SHIFT && code <= '~' + FULL_WIDTH_SHIFT
               ? code - FULL_WIDTH_SHIFT
               : code;
}

static uint32_t wide_form(uint32_t ascii)
{
    return ascii == ' ' ? IDEOGRAPHIC_SPACE : ascii + FULL_WIDTH_SHIFT;
}

uint32_t twin_form(uint32_t code)
{
    code = narrow_form(code);
    for (const char32_t *c = groups + 1; code > '~' && code != TWIN && *c; c++)
        if (*c == code && c[-1] == TWIN)
            return twin_form(c[-2]);
    return code;
}

void lookalike_filter_fill(struct lookalike_filter *filter)
{
    *filter = (struct lookalike_filter){0};
    for (uint32_t code = ' '; code <= '~'; code++) {
        filter->bits[code / 8] |= 1 << code % 8;
        filter->bits[wide_form(code) / 8] |= 1 << wide_form(code) % 8;
    }
    for (const char32_t *c = groups; *c; c++)
        filter->bits[*c / 8] |= 1 << *c % 8;
}

struct lookalikes {
    uint32_t of, *codes;
    size_t count;
};

static void add(struct lookalikes *found, uint32_t code)
{
    bool known = code == found->of || code == TWIN;
    for (size_t i = 0; i < found->count; i++)
        known |= found->codes[i] == code;
    if (!known && found->count < LOOKALIKES_MAX)
        found->codes[found->count++] = code;
}

static void add_both_widths(struct lookalikes *found, uint32_t code)
{
    add(found, code);
    if (code >= ' ' && code <= '~')
        add(found, wide_form(code));
}

size_t lookalikes_of(uint32_t code, uint32_t out[LOOKALIKES_MAX])
{
    struct lookalikes found = {.of = code, .codes = out};
    uint32_t narrow = narrow_form(code);
    add_both_widths(&found, narrow);
    const char32_t *group = groups;
    for (const char32_t *c = groups; *c; c++) {
        if (*c == ' ')
            group = c + 1;
        else if (*c == narrow && narrow != TWIN)
            for (const char32_t *twin = group; *twin != ' '; twin++)
                add_both_widths(&found, *twin);
    }
    return found.count;
}

/* Of Latin, Greek and Cyrillic. */
static enum letter_case { CASELESS, UPPER, LOWER } case_of(uint32_t c)
{
    if ((c >= 'A' && c <= 'Z') || (c >= U'Α' && c <= U'Ω') || (c >= U'А' && c <= U'Я'))
        return UPPER;
    if ((c >= 'a' && c <= 'z') || (c >= U'α' && c <= U'ω') || (c >= U'а' && c <= U'я'))
        return LOWER;
    return CASELESS;
}

int lookalike_closeness(uint32_t code, uint32_t twin)
{
    code = narrow_form(code);
    twin = narrow_form(twin);
    return (code == twin) + 2 * (twin_form(code) == twin_form(twin)) +
           (case_of(code) == case_of(twin));
}
