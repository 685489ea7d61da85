/* The characters of a text that is given, as a choice or to be found, and what a frame says of
 * each. Costs are in nats, against the frame's likeliest reading. */
#pragma once

#include "base/text_list.h"
#include "model/lattice.h"

enum { SYMBOLS_MAX = 256 }; /* in one text */

struct symbol {
    uint32_t code;
    enum {
        SYMBOL_KNOWN,      /* the model has it, or a look-alike */
        SYMBOL_OTHER_CASE, /* it has it only in the other letter case */
        SYMBOL_UNKNOWN,    /* so it may have been read as anything, or as nothing */
    } kind;
    int label, other_case; /* the closest classes, or BLANK */
};

/* A lenient weighing takes look-alikes and the other letter case for the character itself, and
 * spaces for blanks. A strict one does not. */
enum strictness { LENIENT, STRICT };

/* What holds in a frame for every symbol. */
struct frame_odds {
    const struct lattice_frame *frame;
    float best;          /* the probability of its likeliest reading */
    float blank_cost[2]; /* by strictness */
    float stranger_cost; /* for a character that the model lacks */
    int seen;            /* the likeliest class; -1 for such a character */
};

struct sighting {
    float cost;
    int source; /* as in struct align_reading */
};

/* Refuses texts that are too long to weigh, in the name of their option. */
int symbols_check(const struct text_list *texts, const char *option, struct error *e);
/* The characters of such a text, in the order in which a network meets them. Returns their count.
 */
int symbols_decode(const char *text, uint32_t codes[SYMBOLS_MAX]);
struct symbol symbol_of(const struct labels *labels, uint32_t code);

struct frame_odds frame_odds_of(const struct labels *labels, const struct lattice_frame *frame);
float frame_cost(const struct frame_odds *odds, float probability);
struct sighting symbol_sight(const struct labels *labels, const struct frame_odds *odds,
                             const struct symbol *symbol, enum strictness strictness);
