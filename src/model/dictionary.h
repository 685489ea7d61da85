/* Finds and reads a recogniser's labels. */
#pragma once

#include "model/model.h"

/* Fills the model's own labels and its subset, for a network with so many classes. They come from
 * the first of: its label file, the graph's metadata, the one text file in its folder that fits.
 * The label file of a loose model is NAME.txt. */
int dictionary_load(struct model *model, bool is_loose, int classes, struct error *e);
