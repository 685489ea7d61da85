/* What the frames of an image say for and against a given text. Only the few likely classes of each
 * frame are kept, so the evidence of several lines can be gathered before any text is weighed. */
#pragma once

#include "base/buffer.h"
#include "base/text_list.h"
#include "model/lattice.h"

enum { EVIDENCE_MAX_FRAMES = 16384, EVIDENCE_MAX_SYMBOLS = 256 };

/* Start from {0}. */
struct evidence {
    struct buffer frames, entries;
    bool overflowed; /* more frames than any text of EVIDENCE_MAX_SYMBOLS would fill */
    size_t work;     /* the steps that evidence_weigh has taken */
};

/* A character of a text to be weighed. */
struct symbol {
    uint32_t code;
    enum {
        SYMBOL_KNOWN,      /* the model has it, or a look-alike */
        SYMBOL_OTHER_CASE, /* it has it only in the other letter case */
        SYMBOL_UNKNOWN,    /* so it may have been read as anything, or as nothing */
    } kind;
};

/* In nats, against the network's own best path. */
struct weight {
    float cost;
    float excused; /* the part of it that is only for characters unknown to the model */
};

/* A lenient weighing takes look-alikes and the other letter case for the character itself, and
 * spaces for blanks. A strict one does not. */
enum strictness { LENIENT, STRICT };

/* What one frame says of one character. */
struct sighting {
    uint32_t code;
    uint32_t source; /* the likeliest character that it is, or passes for */
    float cost[2];   /* by strictness; a probability while the frame is being noted */
};

struct frame_note {
    size_t first_entry;
    int entry_count;
    float blank_cost[2];
    /* A stranger is a character that the model lacks. The frame's own odds against one are its
     * `stranger_cost`; `unknown_cost` is the bounded price that a choice pays. */
    float unknown_cost, stranger_cost;
    bool is_stranger;      /* above all else */
    bool starts_character; /* on the network's own path */
};

static inline size_t evidence_frame_count(const struct evidence *evidence)
{
    return evidence->frames.size / sizeof(struct frame_note);
}

static inline const struct frame_note *evidence_note(const struct evidence *evidence, size_t frame)
{
    return (const struct frame_note *)evidence->frames.data + frame;
}

struct sighting evidence_sighting(const struct evidence *evidence, const struct frame_note *note,
                                  uint32_t code);

/* Whether they are two characters even with no blank between them: two frames of 'a' spell neither
 * "aa" nor "aA". */
static inline bool sightings_differ(struct sighting before, struct sighting now)
{
    return before.code != now.code && before.source != now.source;
}

/* Refuses texts that are too long to weigh, in the name of their option. */
int evidence_check_texts(const struct text_list *texts, const char *option, struct error *e);

/* Adds the line's frames, and a blank one after them. */
int evidence_add_line(struct evidence *evidence, const struct labels *labels,
                      const struct lattice *lattice, struct error *e);
void evidence_free(struct evidence *evidence);

struct symbol symbol_of(const struct labels *labels, uint32_t code);
/* The best path that spells the text. Its cost is INFINITY if what is not excused passes `limit`.
 */
struct weight evidence_weigh(struct evidence *evidence, const struct symbol *text, int length,
                             enum strictness strictness, float limit);
