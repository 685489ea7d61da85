/* What was read in one image. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

/* Positions are pixels of the upright image; x2 and y2 lie just outside. */
struct ocr_char {
    const char *text;
    float score;
    int x1, x2;
};

struct ocr_line {
    const char *text;
    float score; /* of its weakest character */
    int x1, y1, x2, y2;
    struct ocr_char *chars;
    size_t char_count;
};

/* A line as the network saw it: at its height, in grey. */
struct ocr_preview {
    const uint8_t *png;
    size_t size;
};

enum ocr_match { OCR_NO_CHOICES, OCR_MATCHED, OCR_AMBIGUOUS, OCR_UNMATCHED };

struct ocr_candidate {
    const char *text;
    float score;
};

/* Seconds spent in each stage. */
struct ocr_times {
    double image;   /* decoding the file */
    double prepare; /* letters, lines, scaling */
    double network;
    double search; /* from probabilities to text */
};

/* It owns all that it points to, and so outlives the model, the options and the image. */
struct ocr_result {
    const char *model, *origin;
    const char *text;       /* the lines, joined by '\n' */
    float score;            /* meaningless if the text is empty */
    struct ocr_line *lines; /* those that have text */
    size_t line_count;
    size_t lines_found; /* with or without text: what counts toward max_lines */
    enum ocr_match match;
    struct ocr_candidate *candidates;
    size_t candidate_count;
    struct ocr_preview *previews; /* if asked for: one for each line that the network ran on */
    size_t preview_count;
    struct ocr_times times;
    struct pool pool;
};

static inline void ocr_result_free(struct ocr_result *result)
{
    pool_free(&result->pool);
    *result = (struct ocr_result){0};
}
