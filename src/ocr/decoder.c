#include "ocr/decoder.h"

#include "ocr/viterbi.h"

int decoder_init(struct decoder *decoder, const struct model *model,
                 const struct ocr_options *options, struct pool *pool, struct error *e)
{
    const struct labels *labels = model->labels;
    *decoder = (struct decoder){.model = model, .way = DECODE_FREE};
    if (options->alphabet) {
        decoder->allowed = pool_alloc(pool, labels->classes, sizeof *decoder->allowed);
        if (!decoder->allowed)
            return fail_no_memory(e);
        if (alphabet_mark(options->alphabet, labels, decoder->allowed, e) < 0)
            return -1;
    }
    if (options->pattern) {
        decoder->way = DECODE_PATTERN;
        return pattern_compile(&decoder->pattern, options->pattern, labels, decoder->allowed, pool,
                               e);
    }
    if (options->compat) {
        decoder->way = DECODE_COMPAT;
    } else if (options->alphabet) {
        decoder->way = DECODE_ALPHABET;
        return charset_make(&decoder->alphabet, labels, decoder->allowed, pool, e);
    }
    return 0;
}

/* A margin is no part of the text, even if the network calls it a space. */
static void blank_outer_spaces(const struct labels *labels, struct guess *path, int count)
{
    for (int t = 0; t < count && (path[t].label == BLANK || path[t].label == labels->space); t++)
        path[t].label = BLANK;
    while (count-- > 0 && (path[count].label == BLANK || path[count].label == labels->space))
        path[count].label = BLANK;
}

int decoder_run(const struct decoder *decoder, const struct frames *frames, struct guess *path,
                struct ctc_char *chars, struct error *e)
{
    const struct model *model = decoder->model;
    switch (decoder->way) {
    case DECODE_FREE:
        ctc_path_free(model, frames, path);
        blank_outer_spaces(model->labels, path, frames->count);
        break;
    case DECODE_ALPHABET:
        ctc_path_within(model, frames, &decoder->alphabet, path);
        blank_outer_spaces(model->labels, path, frames->count);
        break;
    case DECODE_COMPAT:
        ctc_path_compat(model, frames, decoder->allowed, path);
        break;
    case DECODE_PATTERN:
        if (viterbi_path(&decoder->pattern, model->labels, frames, path, e) < 0)
            return -1;
        break;
    }
    return ctc_collapse(model, frames, path, chars);
}
