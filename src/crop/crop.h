/* The second stage: from a region to what a model takes, as its spec says. */
#pragma once

#include "locate/regions.h"
#include "locate/scene.h"
#include "model/spec.h"

/* Boxes are in pixels of the picture. */
struct crop {
    struct image pixels; /* grey or RGB, perhaps a view of the scene; free it with image_free */
    struct box frame;    /* what they show, perhaps at another scale; a margin may stick out */
    struct box box;      /* where to report the text: inside the area */
};

/* Cuts out the upright box around a region. Free the pixels even if it fails. */
int crop_region(struct scene *scene, const struct regions *regions, size_t index,
                const struct model_spec *spec, struct crop *out, struct error *e);
/* Scales and normalises it: for each of the model's channels, `height` rows of `columns`. */
void crop_to_tensor(const struct crop *crop, const struct model_spec *spec, int columns,
                    float *out);
