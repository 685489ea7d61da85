/* One look at a run: its crop through the recogniser, and the text of that lattice. */
#pragma once

#include "crop/crop.h"
#include "read/reader.h"

#define SURE_SCORE 0.9F

/* Start from {0}, which is a reading of nothing. */
struct reading {
    struct run run;
    struct look look;
    struct lattice *lattice; /* NULL if the run was too narrow for the network */
    const float *places;     /* of each frame's middle, along the run from its own; in `lattice` */
    struct decoded text;
    bool has_company; /* it is one character in a row of such */
};

struct look look_as_usual(const struct model *model);
/* Free the reading even if it fails. */
int reading_make(struct reader *reader, const struct run *run, struct look look,
                 struct reading *out, struct error *e);
/* Makes `grey`: the line as the network saw it. */
int reading_picture(const struct reader *reader, const struct reading *reading, struct image *grey,
                    struct error *e);
void reading_cap_scores(struct reading *reading, float most);
void reading_free(struct reading *reading);
