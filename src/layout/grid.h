/* A table while it is being worked out. Lengths are in heights of a line unless they say otherwise.
 */
#pragma once

#include "layout/backdrop.h"
#include "text/result.h"

/* Characters of one run that no rule and no wide gap parts. */
struct phrase {
    const struct ocr_line *run;
    size_t first, end;
    struct box box;
    size_t column;
    bool has_letters;
};

/* A row of runs. A row of the table has several if its cells wrap. */
struct grid_line {
    struct box box;
    size_t first, end; /* phrases, from the left */
    size_t row;
};

struct grid {
    struct backdrop backdrop;
    struct box box;               /* around all the text */
    int height;                   /* of a typical line, in pixels */
    const struct ocr_line *title; /* a run alone in the first line, which no gutter parts */
    struct phrase *phrases;
    size_t phrase_count;
    struct grid_line *lines;
    size_t line_count;
    struct grid_border {
        int x;
        bool is_rule;
        int width; /* of a gutter */
    } * borders;   /* between the columns, from the left */
    size_t border_count;
    size_t rows;
    struct pool *scratch;
};

/* The number of borders left of x. */
size_t grid_column_at(const struct grid *grid, int x);

/* These follow each other, and the last three return false for lack of memory. */
void grid_find_rules(struct grid *grid);
bool grid_find_gutters(struct grid *grid);
/* Takes away the borders that only part a heading from its values, and places the phrases. */
bool grid_join_columns(struct grid *grid);
bool grid_find_rows(struct grid *grid);
