#include "model/lookalike.h"

#include <stdbool.h>
#include <uchar.h>

enum { FULL_WIDTH_SHIFT = 0xFEE0, IDEOGRAPHIC_SPACE = 0x3000 };

/* Groups, each ended by a space. The relation is not transitive: D and Q both pass for 0, but not
 * for each other. Full-width forms need no entry. */
static const char32_t groups[] =
    U"0Oo〇○ОоΟο 0D 0Q 1Il|丨Ⅰ 1i 2Z 5Ss 8B "
    U"CcСс KkКΚ PpРрΡ Uu VvⅤ Ww Xx×ХхΧⅩ Zz AАΑ BВΒ EЕΕ HНΗ MМΜ NΝ TТΤ YΥ aа eе yу "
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

struct twins {
    uint32_t of, *codes;
    size_t count;
};

static void add(struct twins *twins, uint32_t code)
{
    bool known = code == twins->of;
    for (size_t i = 0; i < twins->count; i++)
        known |= twins->codes[i] == code;
    if (!known && twins->count < LOOKALIKES_MAX)
        twins->codes[twins->count++] = code;
}

static void add_both_widths(struct twins *twins, uint32_t code)
{
    add(twins, code);
    if (code >= ' ' && code <= '~')
        add(twins, code == ' ' ? IDEOGRAPHIC_SPACE : code + FULL_WIDTH_SHIFT);
}

size_t lookalikes_of(uint32_t code, uint32_t out[LOOKALIKES_MAX])
{
    struct twins twins = {.of = code, .codes = out};
    uint32_t narrow = narrow_form(code);
    add_both_widths(&twins, narrow);
    const char32_t *group = groups;
    for (const char32_t *c = groups; *c; c++) {
        if (*c == ' ')
            group = c + 1;
        else if (*c == narrow)
            for (const char32_t *twin = group; *twin != ' '; twin++)
                add_both_widths(&twins, *twin);
    }
    return twins.count;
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
    return (code == twin) + (case_of(code) == case_of(twin));
}
