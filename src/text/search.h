/* The frames of all lines in one sequence, with the places where a word may begin or end, and the
 * search for a text along it. */
#pragma once

#include "text/align.h"
#include "text/ctc.h"
#include "text/sighting.h"

/* What lies between a line and the next. */
enum line_end {
    END_OF_TEXT,   /* no text reaches past it */
    END_OF_RUN,    /* a space, as the next is close by in the row */
    END_OF_ROW,    /* the same, though Korean may also wrap inside a word */
    END_IN_HYPHEN, /* its last word goes on, with or without the hyphen */
};

struct search_query {
    struct symbol symbols[SYMBOLS_MAX];
    /* What may lie between a symbol and the one before it. */
    struct search_joint {
        bool breaks;    /* the end of a word, and so the end of a run */
        bool wraps;     /* the end of a row */
        bool no_spaces; /* as inside a number */
    } joints[SYMBOLS_MAX + 1];
    int length;
    float limit; /* on the cost of a hit */
};

struct search {
    const struct labels *labels;
    struct search_query query;
    struct aligner aligner;
    struct buffer frames;
    int char_count; /* of the lines so far, with one more after each */
    const struct search_frame *at;
};

struct search_hit {
    int first_char, end_char;
    float cost; /* in nats */
};

/* Free it even if this fails. */
int search_init(struct search *search, const struct labels *labels, struct error *e);
void search_free(struct search *search);
/* `codes` has the line's characters, and a space. The lattice is borrowed. */
int search_add_line(struct search *search, const struct lettered *line, const uint32_t *codes,
                    enum line_end end, struct error *e);
/* Makes the text the query, and appends a search_hit for each stretch of frames that spells it.
 * They may overlap. A text that is mostly unknown to the model would fit anywhere, and has none. */
void search_for(struct search *search, const char *text, struct buffer *hits);
