/* What was read in one image. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text_list.h"
#include "image/run.h"

/* Positions are pixels of the upright image. */
struct ocr_char {
    const char *text;
    float score;
    struct box box;
};

/* Characters between two spaces, the words of a table's cell, or a run of furigana. */
struct ocr_word {
    const char *text; /* NULL in an empty cell */
    float score;      /* of its weakest character */
    struct box box;
};

struct ocr_cells {
    struct ocr_word *items; /* row by row; NULL unless a table was asked for */
    size_t rows, columns;
};

enum ocr_match { OCR_NO_CHOICES, OCR_MATCHED, OCR_AMBIGUOUS, OCR_UNMATCHED };

struct ocr_candidate {
    const char *text;
    float score;
};

struct ocr_point {
    int x, y;
};

/* A run of text, or a row of such runs. */
struct ocr_line {
    const char *text;
    float score;    /* of its weakest character */
    struct box box; /* with the margins that it was read with */
    struct ocr_char *chars;
    size_t char_count;
    bool vertical; /* its characters stand upright, one below the other */
    bool slanted;
    struct ocr_point corners[4]; /* if slanted: clockwise from the text's top left, in the box */
    struct run run;              /* as it was located; of a row, its first */

    /* Its place on the page. */
    struct box band; /* as high as its type, whichever letters it has, and as long as its ink */
    size_t source;   /* its index among the runs that the page was made of */
    size_t row;      /* the same for the runs of one row, which follow each other */
    size_t block;    /* the same for the rows of one paragraph, list or table */
    bool after_rule; /* a rule parts it from the run before */
    bool wraps;      /* it is running text that goes on in the next row */
    struct ocr_word *ruby; /* its furigana */
    size_t ruby_count;

    /* Only in a result. */
    struct ocr_word *words;
    size_t word_count;
    enum ocr_match match; /* with layout=screen */
    struct ocr_candidate *candidates;
    size_t candidate_count;
};

static inline struct ocr_point ocr_line_corner(const struct ocr_line *line, int index)
{
    if (line->slanted)
        return line->corners[index];
    return (struct ocr_point){index == 1 || index == 2 ? line->box.x2 : line->box.x1,
                              index < 2 ? line->box.y1 : line->box.y2};
}

/* A place where a text that was asked for stands. */
struct ocr_found {
    const char *query;
    const char *text; /* as it was read there */
    float score;
    int x1, y1, x2, y2;
    size_t result; /* the index of the line where it starts, or OCR_NO_RESULT if that scored low */
};
#define OCR_NO_RESULT SIZE_MAX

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
    int width, height;      /* of the picture */
    const char *text;       /* runs joined by ' ', and rows by '\n' */
    float score;            /* meaningless if the text is empty */
    struct ocr_line *lines; /* those that have text */
    size_t line_count;
    struct ocr_line *runs; /* that the lines are made of; with layout=screen, the lines */
    size_t run_count;
    struct ocr_cells cells;
    size_t lines_found; /* what counts toward max_lines */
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
