/* How wide a character is, and whether all are so wide. */
#pragma once

#include "text/result.h"

struct pitch {
    double width; /* in pixels; a wide character has two */
    bool is_fixed;
    double origin; /* if fixed: an x where one character's place ends and the next begins */
};

struct pitch pitch_of_runs(const struct ocr_line *runs, size_t count);
/* 1, or 2 for a wide one. */
int columns_of_char(const struct ocr_char *c);
/* Where its place begins, if it stands in the middle of that. */
double pitch_start_of(struct pitch pitch, const struct ocr_char *c);
