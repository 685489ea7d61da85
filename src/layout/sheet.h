/* What the steps of making a page share. Throughout them, lengths are in heights of a line unless
 * they say otherwise. */
#pragma once

#include "layout/backdrop.h"
#include "layout/row_order.h"
#include "text/result.h"

/* A run on its way to its place. */
struct placed {
    const struct ocr_line *line;
    struct box box, ink; /* its band and its run, as seen with its sheet turned upright */
    bool is_turned;      /* with its sheet, so that it is now level */
    bool starts_row, starts_block, wraps;
};

/* Runs that follow each other, whatever stands beside them. */
struct sheet_unit {
    enum { LONE_RUN, PARAGRAPH, ISLAND, VERTICAL_ISLAND } kind;
    struct placed *runs; /* in order */
    size_t count;
    struct box box;
};

/* Text of one direction: the picture's, a window's, or a turned part of either. An inner sheet is
 * an island on the outer one. */
struct sheet {
    struct backdrop backdrop;
    int height;               /* of a typical line, in pixels */
    struct sheet_unit *units; /* with room for one for each run */
    size_t unit_count;
    const struct ocr_line *lines; /* all of the picture's */
    const struct ocr_line **base; /* for each of those that is furigana, the line that it is on */
    struct pool *scratch;
};

static inline void sheet_add(struct sheet *sheet, struct sheet_unit unit)
{
    sheet->units[sheet->unit_count++] = unit;
}

static inline bool are_of_one_size(struct box a, struct box b)
{
    return 3 * MAX(box_height(a), box_height(b)) <= 4 * MIN(box_height(a), box_height(b));
}

/* With each run's box and index. NULL for lack of memory. */
static inline struct row_member *members_of(const struct placed *runs, size_t count,
                                            struct pool *pool)
{
    struct row_member *members = pool_alloc(pool, count, sizeof *members);
    for (size_t i = 0; members && i < count; i++)
        members[i] = (struct row_member){runs[i].box, .index = i};
    return members;
}
