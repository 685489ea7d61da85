/* A picture as the input of a detector of either kind. */
#pragma once

#include "image/image.h"
#include "model/spec.h"
#include "nn/exec/scan.h"

enum { SCAN_GRAIN = 32 }; /* the sides of a detector's input are multiples of it */

/* The caller adds who takes the result. */
struct scan scan_input(const struct image *picture, const struct model_spec *spec);
