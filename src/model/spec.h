/* All that differs between models, and that a graph cannot say. docs/models.md describes it. */
#pragma once

#include "base/error.h"
#include "base/pool.h"

#define SPEC_FILE "model.json"
#define MODEL_LABEL_FILE "label_cn.txt"

enum { SPEC_MIN_HEIGHT = 8, SPEC_MAX_HEIGHT = 128, SPEC_MAX_CHANNELS = 3 };

/* The paper that a model expects around a line. */
struct margins {
    int ink_percent;    /* of the frame's height */
    int margin_percent; /* of the ink's height, on either side */
};
#define MARGINS_SNUG ((struct margins){84, 15})
#define MARGINS_ROOMY ((struct margins){66, 35}) /* as upstream's networks learnt them */

struct model_spec {
    enum model_kind { KIND_RECOGNISER, KIND_DETECTOR } kind;
    /* Paths from the model's folder, or NULL. With `classes`, the labels are some of those. */
    const char *network, *classes;
    enum detector_output { OUTPUT_DBNET, OUTPUT_BANDS } output;
    int height;
    enum channel_order {
        CHANNELS_UNSAID = -1 /* only while loading */,
        CHANNELS_GREY,
        CHANNELS_RGB,
        CHANNELS_BGR
    } channels;
    /* An input is (sample / 255 - mean) / std. They are in the order of the model's channels. */
    float mean[SPEC_MAX_CHANNELS], std[SPEC_MAX_CHANNELS];
    enum blank_place { BLANK_FIRST, BLANK_LAST } blank;
    const char *labels;   /* a file in the model's folder */
    bool may_add_space;   /* as PP-OCR does, if the labels are one short */
    bool in_screen_order; /* it gives Arabic from left to right, as PP-OCR does */
    struct margins margins;
    bool dark_on_white;
    bool stretch;      /* a crop's grey is stretched to fill 0 to 1 */
    int widen_percent; /* a line's width, against that of its natural shape */
};

/* Indexed by their enums, and ended by NULL. */
extern const char *const model_kind_names[], *const detector_output_names[];

/* What a folder without model.json means. */
struct model_spec spec_default(struct margins margins);
/* Changes the fields that the text of a model.json names. Texts go into the pool. */
int spec_parse(struct model_spec *spec, const char *text, size_t size, struct pool *pool,
               struct error *e);

static inline int spec_channel_count(const struct model_spec *spec)
{
    return spec->channels == CHANNELS_GREY ? 1 : 3;
}
