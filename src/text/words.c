#include "text/words.h"

#include <string.h>

#include "base/macros.h"
#include "model/lookalike.h"

enum { NO_BREAK_SPACE = 0xA0, RIGHT_QUOTE = 0x2019 };

struct code_range {
    uint32_t first, last;
};

/* By whole blocks, where those hold few signs. */
static const struct code_range spaced_letters[] = {
    {'A', 'Z'},       {'a', 'z'},       {0xAA, 0xAA},     {0xB5, 0xB5},     {0xBA, 0xBA},
    {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2C1},    {0x300, 0x37D},   {0x386, 0x386},
    {0x388, 0x556},   {0x561, 0x587},   {0x5D0, 0x5EA},   {0x620, 0x669},   {0x66E, 0x6D3},
    {0x900, 0x963},   {0x966, 0xDFF},   {0x10A0, 0x11FF}, {0x1E00, 0x1FBC}, {0x2160, 0x2188},
    {0x3131, 0x318E}, {0xAC00, 0xD7A3}, {0xFB00, 0xFB06},
};

static const struct code_range unspaced_letters[] = {
    {0xE01, 0xE3A},   {0xE40, 0xEFF},   {0x3005, 0x3007}, {0x3041, 0x3096},
    {0x309D, 0x309F}, {0x30A1, 0x30FA}, {0x30FC, 0x312F}, {0x3400, 0x4DBF},
    {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0xFF66, 0xFF9F}, {0x20000, 0x3FFFF},
};

/* Capitals, and how far on their small letters are. With a distance of 1, the two alternate. */
static const struct {
    uint32_t first, last, distance;
} capitals[] = {
    {'A', 'Z', 32},      {0xC0, 0xD6, 32},   {0xD8, 0xDE, 32},   {0x100, 0x12E, 1},
    {0x132, 0x136, 1},   {0x139, 0x147, 1},  {0x14A, 0x176, 1},  {0x179, 0x17D, 1},
    {0x1A0, 0x1A0, 1},   {0x1AF, 0x1AF, 1},  {0x218, 0x21A, 1},  {0x386, 0x386, 38},
    {0x388, 0x38A, 37},  {0x38C, 0x38C, 64}, {0x38E, 0x38F, 63}, {0x391, 0x3A1, 32},
    {0x3A3, 0x3AB, 32},  {0x400, 0x40F, 80}, {0x410, 0x42F, 32}, {0x490, 0x4BE, 1},
    {0x1EA0, 0x1EF8, 1},
};

static bool is_within(uint32_t code, const struct code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count && ranges[i].first <= code; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

bool is_space_code(uint32_t code)
{
    return narrow_form(code) <= ' ' || code == NO_BREAK_SPACE || code == 0x202F ||
           (code >= 0x2000 && code <= 0x200A);
}

bool is_digit_code(uint32_t code)
{
    return narrow_form(code) >= '0' && narrow_form(code) <= '9';
}

bool is_unspaced_code(uint32_t code)
{
    return is_within(code, unspaced_letters, COUNT_OF(unspaced_letters));
}

bool is_square_code(uint32_t code)
{
    return (code >= 0x3041 && code <= 0x9FFF) || (code >= 0xAC00 && code <= 0xD7A3);
}

bool is_spaced_letter(uint32_t code)
{
    return is_within(narrow_form(code), spaced_letters, COUNT_OF(spaced_letters));
}

static bool is_of_spaced_word(uint32_t code)
{
    return is_spaced_letter(code) || is_digit_code(code) || narrow_form(code) == '_';
}

bool is_word_code(uint32_t code)
{
    return is_of_spaced_word(code) || is_unspaced_code(code);
}

uint32_t other_case(uint32_t code)
{
    uint32_t narrow = narrow_form(code);
    for (size_t i = 0; i < COUNT_OF(capitals) && capitals[i].first <= narrow; i++) {
        uint32_t first = capitals[i].first, distance = capitals[i].distance;
        if (distance == 1 && narrow <= capitals[i].last + 1)
            return (narrow - first) % 2 ? narrow - 1 : narrow + 1;
        if (narrow <= capitals[i].last)
            return narrow + distance;
        if (narrow >= first + distance && narrow <= capitals[i].last + distance)
            return narrow - distance;
    }
    return code;
}

bool is_small_letter(uint32_t code)
{
    return other_case(code) < narrow_form(code) || (code >= U'ά' && code <= U'ώ');
}

/* Whether codes[at] is a sign inside a word or a number. */
static bool joins(const uint32_t *codes, int count, int at)
{
    if (at == 0 || at + 1 == count)
        return false;
    uint32_t sign = codes[at] == RIGHT_QUOTE ? '\'' : codes[at];
    if (sign == 0 || sign > '~')
        return false;
    if (is_digit_code(codes[at - 1]) && is_digit_code(codes[at + 1]))
        return strchr(".,:'-", (int)sign);
    return sign == '\'' && is_spaced_letter(codes[at - 1]) && is_spaced_letter(codes[at + 1]);
}

bool words_break_at(const uint32_t *codes, int count, int at)
{
    if (at == 0 || at == count)
        return true;
    if (is_of_spaced_word(codes[at - 1]) && is_of_spaced_word(codes[at]))
        return false;
    return !joins(codes, count, at - 1) && !joins(codes, count, at);
}
