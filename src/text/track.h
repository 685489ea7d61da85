/* The frames of all lines in one sequence, with the places where a word may begin or end, and the
 * search for a text along it. */
#pragma once

#include "text/evidence.h"

/* One frame. Costs are in nats, and INFINITY for what cannot be. */
struct track_frame {
    const struct evidence *evidence;
    const struct frame_note *note;
    float opening, closing; /* for a text to begin with this frame, or to end with it */
    enum {
        PARTS_NOTHING,
        PARTS_WORDS, /* it was read as a space */
        PARTS_RUNS,  /* it ends a run, and the next one is close by in the same row */
        PARTS_ALL,   /* no text reaches past it */
    } parts;
    bool is_of_word, is_digit; /* as it was read */
    int first_char, end_char;  /* the characters of a text that begins or ends here */
};

struct track {
    struct track_frame *frames;
    size_t count;
    size_t work; /* the steps that track_search has taken */
};

struct track_query {
    struct symbol symbols[EVIDENCE_MAX_SYMBOLS];
    /* What may lie between a symbol and the one before it. */
    struct track_joint {
        bool breaks;    /* the end of a word, and so the end of a run */
        bool no_spaces; /* as inside a number */
    } joints[EVIDENCE_MAX_SYMBOLS];
    int length;
    float limit; /* on the cost of a hit */
};

struct track_hit {
    int first_char, end_char;
    float cost;
};

/* False if the text could be found nowhere or anywhere: it is empty, or mostly unknown to the
 * model. */
bool track_spell(const struct labels *labels, const char *text, struct track_query *out);
/* Appends a track_hit for each stretch of frames that spells the query. They may overlap. */
void track_search(struct track *track, const struct track_query *query, struct buffer *hits);
