/* From a lattice to characters. */
#pragma once

#include "model/frames.h"
#include "text/ctc.h"
#include "text/pattern.h"

/* What the text may be. {0} allows any. */
struct constraints {
    const char *alphabet, *pattern;
    bool compat; /* decode by upstream's rule */
};

struct decoder {
    const struct model *model;
    enum { DECODE_FREE, DECODE_COMPAT, DECODE_ALPHABET, DECODE_PATTERN } way;
    bool *allowed; /* by class; NULL without an alphabet */
    struct charset alphabet;
    struct pattern pattern;
    struct lattice_options needs; /* for the lattices that it is given */
};

/* The text of one lattice. */
struct decoded {
    struct ctc_char *chars; /* to be freed, even after a failure */
    int count;
    float score, mean_score; /* of its characters; 0 if it has none */
    int glyphs;              /* that the network saw, named or not */
    bool forced;             /* into the pattern */
};

/* The decoder lives in the pool. */
int decoder_init(struct decoder *decoder, const struct model *model,
                 const struct constraints *constraints, struct pool *pool, struct error *e);
int decoder_run(const struct decoder *decoder, const struct lattice *lattice, struct decoded *out,
                struct error *e);
/* Whether a wide gap becomes a space. */
bool decoder_allows_space(const struct decoder *decoder);

/* A wide gap is a space even for a model that has none; its label is then the blank. */
static inline const char *decoded_text(const struct labels *labels, const struct ctc_char *c)
{
    return c->label == BLANK ? " " : labels->text[c->label];
}
/* NULL if there is no memory. */
char *decoded_string(const struct labels *labels, const struct decoded *text, struct pool *pool);
