/* What the characters of a line say about its part in a page. */
#pragma once

#include "text/result.h"

struct wording {
    uint32_t first, last; /* characters */
    int length;           /* without the spaces */
    int letters, digits, words;
    int unspaced, kana; /* of the letters: Han and kana, and those that can spell out Han */
    int stops;          /* marks that end a sentence, and the commas of Chinese and Japanese */
    int first_word;     /* its characters up to where a line could break */
};

uint32_t code_of(const struct ocr_char *c);
/* Adds the next run of a line. Start from {0}. */
void wording_add(struct wording *wording, const struct ocr_line *run);

static inline struct wording wording_of(const struct ocr_line *run)
{
    struct wording wording = {0};
    wording_add(&wording, run);
    return wording;
}

bool is_han_code(uint32_t code);
/* Of Chinese, Japanese or Korean, or a full-width form: it takes two columns of a terminal. */
bool is_wide_code(uint32_t code);
bool ends_sentence(uint32_t code);
/* What stands for the line break where running text wraps: a space, or nothing. */
const char *wrap_between(const struct ocr_line *before, const struct ocr_line *after);
