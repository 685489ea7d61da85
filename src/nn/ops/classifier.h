/* The last layer of a recogniser: a product with thousands of columns, and the Softmax after it.
 * An 8-bit product gives rough logits to the classes that a frame may need (class_table.h). Only
 * the classes near a frame's best then get exact sums; the others keep theirs, which serve for the
 * softmax's mass. */
#pragma once

#include "nn/ops/op.h"

/* Turns a fused, unpacked product into a classifier, if it suits. `rank` is what the graph declares
 * for the Softmax's result, or -1. */
bool classifier_adopt(struct step *product, const struct step *softmax, int rank);
