/* What was read in one image. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text_list.h"

/* Positions are pixels of the upright image; x2 and y2 lie just outside. */
struct ocr_char {
    const char *text;
    float score;
    int x1, x2;
};

enum ocr_match { OCR_NO_CHOICES, OCR_MATCHED, OCR_AMBIGUOUS, OCR_UNMATCHED };

struct ocr_candidate {
    const char *text;
    float score;
};

struct ocr_point {
    int x, y;
};

/* A row of text, or with layout=screen a run. */
struct ocr_line {
    const char *text;
    float score; /* of its weakest character */
    int x1, y1, x2, y2;
    struct ocr_char *chars;
    size_t char_count;
    size_t row; /* the same for the runs of one row, which follow each other from left to right */
    bool slanted;
    struct ocr_point corners[4]; /* if slanted: clockwise from the text's top left, in the box */
    enum ocr_match match;        /* with layout=screen */
    struct ocr_candidate *candidates;
    size_t candidate_count;
    const struct find_notes *notes; /* what `find` needs of its frames */
};

static inline struct ocr_point ocr_line_corner(const struct ocr_line *line, int index)
{
    if (line->slanted)
        return line->corners[index];
    return (struct ocr_point){index == 1 || index == 2 ? line->x2 : line->x1,
                              index < 2 ? line->y1 : line->y2};
}

/* A place where a text that was asked for stands. */
struct ocr_found {
    const char *query;
    const char *text; /* as it was read there */
    float score;
    int x1, y1, x2, y2;
};

/* A line as the network saw it: at its height, in grey. */
struct ocr_preview {
    const uint8_t *png;
    size_t size;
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
    const char *text;       /* runs joined by ' ', and rows by '\n' */
    float score;            /* meaningless if the text is empty */
    struct ocr_line *lines; /* those that have text */
    size_t line_count;
    size_t lines_found; /* with or without text: what counts toward max_lines */
    enum ocr_match match;
    struct ocr_candidate *candidates;
    size_t candidate_count;
    struct ocr_found *found; /* NULL if nothing was asked for */
    size_t found_count;
    struct ocr_preview *previews; /* if asked for: one for each line that the network ran on */
    size_t preview_count;
    struct text_list warnings;
    struct ocr_times times;
    struct pool pool;
};

static inline void ocr_result_free(struct ocr_result *result)
{
    pool_free(&result->pool);
    *result = (struct ocr_result){0};
}
