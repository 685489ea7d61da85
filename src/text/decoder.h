/* Turns frames into characters in the way that a request's options ask for. */
#pragma once

#include "ocr/request.h"
#include "text/ctc.h"
#include "text/pattern.h"

struct decoder {
    const struct model *model;
    enum { DECODE_FREE, DECODE_COMPAT, DECODE_ALPHABET, DECODE_PATTERN } way;
    bool *allowed; /* by class; NULL without an alphabet */
    struct charset alphabet;
    struct pattern pattern;
};

/* The decoder lives in the pool. */
int decoder_init(struct decoder *decoder, const struct model *model,
                 const struct ocr_options *options, struct pool *pool, struct error *e);
/* `path` and `chars` have room for one a frame. Returns the count of characters, or -1. */
int decoder_run(const struct decoder *decoder, const struct frames *frames, struct guess *path,
                struct ctc_char *chars, struct error *e);

/* A wide gap is a space even for a model that has none; its label is then the blank. */
static inline const char *decoded_text(const struct labels *labels, const struct ctc_char *c)
{
    return c->label == BLANK ? " " : labels->text[c->label];
}
