/* The second stage: from a region to what a model takes, as its spec says. */
#pragma once

#include "ink/grey.h"
#include "locate/regions.h"
#include "locate/scene.h"
#include "model/spec.h"

/* One of the ways to crop a region. {0} takes it as it is, and treats it as usual. */
struct look {
    struct margins margins; /* to add */
    enum grey_rule grey;
    bool extends;  /* margins that the area has no room for are added in plain colour */
    bool reversed; /* for a model of dark text: the less likely of light and dark is the text */
};

/* Boxes are in pixels of the picture. */
struct crop {
    struct image pixels; /* grey or RGB; free it with image_free */
    struct box frame;    /* what they show, perhaps at another scale; a margin may stick out */
    struct box box;      /* where to report the text: inside the area */
    bool cut_short;      /* of its margins */
    bool slanted;        /* the pixels show `outline`, made level, and `frame` is its bounds */
    struct region outline;
};

/* Free the pixels even if it fails. */
int crop_region(const struct scene *scene, const struct region *region,
                const struct model_spec *spec, struct look look, struct crop *out, struct error *e);
/* Scales and normalises it: for each of the model's channels, `height` rows of `columns`. */
void crop_to_tensor(const struct crop *crop, const struct model_spec *spec, int columns,
                    float *out);
