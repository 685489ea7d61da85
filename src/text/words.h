/* Letters, their cases, and where words begin and end. It needs no locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool is_space_code(uint32_t code);
bool is_digit_code(uint32_t code);
/* A letter of any script, a digit or '_', as \w has it. */
bool is_word_code(uint32_t code);
/* Of a script that puts no spaces between its words, such as Han. */
bool is_unspaced_code(uint32_t code);
/* A letter of any other script. */
bool is_spaced_letter(uint32_t code);
/* Han, kana and Hangul, which each fill a square. */
bool is_square_code(uint32_t code);
/* For Latin, Greek and Cyrillic letters; any other character stays. */
uint32_t other_case(uint32_t code);
bool is_small_letter(uint32_t code);
/* Whether a word may begin or end before codes[at]. "Don't", "1,200" and "01:30" are one each. */
bool words_break_at(const uint32_t *codes, int count, int at);
