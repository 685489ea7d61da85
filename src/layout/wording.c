#include "layout/wording.h"

#include <string.h>

#include "base/utf8.h"
#include "text/words.h"

uint32_t code_of(const struct ocr_char *c)
{
    uint32_t code = (unsigned char)c->text[0];
    if (code >= 0x80)
        utf8_decode(c->text, strlen(c->text), &code);
    return code;
}

bool is_han_code(uint32_t code)
{
    return code == U'々' || (code >= 0x3400 && is_unspaced_code(code) && code >> 8 != 0xFF);
}

static bool is_hangul(uint32_t code)
{
    return code >= 0xAC00 && code <= 0xD7A3;
}

bool is_wide_code(uint32_t code)
{
    return (code >= 0x2E80 && code <= 0xA4CF) || is_hangul(code) || is_han_code(code) ||
           (code >= 0xFE30 && code <= 0xFE4F) || (code >= 0xFF01 && code <= 0xFF60);
}

bool ends_sentence(uint32_t code)
{
    return code == '.' || code == '!' || code == '?' || code == U'。' || code == U'！' ||
           code == U'？' || code == U'…' || code == U'」';
}

void wording_add(struct wording *w, const struct ocr_line *run)
{
    bool in_word = false;
    for (size_t i = 0; i < run->char_count; i++) {
        const uint32_t code = code_of(&run->chars[i]);
        if (is_space_code(code)) {
            in_word = false;
            continue;
        }
        const bool is_digit = is_digit_code(code), is_unspaced = is_unspaced_code(code);
        const bool is_last = i + 1 == run->char_count || code_of(&run->chars[i + 1]) == ' ';
        w->words += !in_word;
        in_word = true;
        w->first_word += w->words == 1 && w->unspaced == 0;
        w->first = w->length++ ? w->first : code;
        w->last = code;
        w->digits += is_digit;
        w->letters += !is_digit && code != '_' && is_word_code(code);
        w->unspaced += is_unspaced;
        w->kana += code >= U'ぁ' && code <= U'ㄯ';
        w->stops +=
            (ends_sentence(code) && (is_last || code > 0x7F)) || code == U'、' || code == U'，';
    }
}

const char *wrap_between(const struct ocr_line *before, const struct ocr_line *after)
{
    const uint32_t last = code_of(&before->chars[before->char_count - 1]);
    const uint32_t first = code_of(after->chars);
    const bool is_unspaced =
        is_wide_code(last) && is_wide_code(first) && !is_hangul(last) && !is_hangul(first);
    const bool is_hyphen = last == '-' && before->char_count > 1 &&
                           !is_space_code(code_of(&before->chars[before->char_count - 2]));
    return is_unspaced || is_hyphen ? "" : " ";
}
