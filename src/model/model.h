/* A network with its labels, loaded from a folder and checked. It is read-only from then on, and
 * any thread may use, retain or release it. */
#pragma once

#include <stdatomic.h>

#include "model/labels.h"
#include "nn/exec/runner.h"

#define MODEL_FILE "model.onnx"
#define MODEL_LABEL_FILE "label_cn.txt"

enum { MODEL_HEIGHT = 32 };

struct model {
    const char *name, *folder;
    const char *origin; /* "bundled" or "external" */
    const struct labels *labels;
    const struct network *network;
    struct model *alias_of; /* the model that this is another name for, or NULL */
    int min_columns;        /* a narrower line yields no frame */
    int stride;             /* columns to a frame */
    bool needs_softmax;     /* it gives logits or log-probabilities */

    /* Private. */
    atomic_int references;
    struct network *own_network;
    struct labels own_labels;
    struct pool pool;
};

/* Whether a folder holds model.onnx or an MXNet checkpoint. */
bool model_folder_has_weights(const char *folder);
/* The model is named after its folder, and has read a line. Errors name the file. */
struct model *model_load(const char *folder, const struct network_options *options,
                         struct error *e);
/* Another name for it, sharing its weights. */
struct model *model_alias(struct model *model, const char *name, struct error *e);
struct model *model_retain(struct model *model);
/* Takes NULL too. */
void model_release(struct model *model);

/* The probabilities of each class, for each frame of a line. */
struct frames {
    int count, classes;
    float *probabilities; /* in the runner's arena, until its next use */
};

static inline float *frames_at(const struct frames *frames, int index)
{
    return frames->probabilities + (size_t)index * frames->classes;
}

/* `line` is MODEL_HEIGHT rows of `columns` values from 0 (ink) to 1. */
int model_run(const struct model *model, struct runner *runner, float *line, int columns,
              struct frames *out, struct error *e);
