/* The fourth stage: from frames to characters. */
#pragma once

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
};

/* The decoder lives in the pool. */
int decoder_init(struct decoder *decoder, const struct model *model,
                 const struct constraints *constraints, struct pool *pool, struct error *e);
/* `path` and `chars` have room for one a frame. Returns the count of characters, or -1. */
int decoder_run(const struct decoder *decoder, const struct frames *frames, struct guess *path,
                struct ctc_char *chars, struct error *e);
/* Whether a wide gap becomes a space. */
bool decoder_allows_space(const struct decoder *decoder);

/* A wide gap is a space even for a model that has none; its label is then the blank. */
static inline const char *decoded_text(const struct labels *labels, const struct ctc_char *c)
{
    return c->label == BLANK ? " " : labels->text[c->label];
}
