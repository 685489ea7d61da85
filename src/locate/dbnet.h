/* Finds text with a DBNet detector, such as PP-OCR's, at any slant. */
#pragma once

#include "base/stop.h"
#include "locate/regions.h"
#include "model/model.h"
#include "nn/exec/runner.h"

/* The picture is opaque. The regions are in its pixels and in no order, and include their margins;
 * only a slanted one may stick out. An upright run starts at its top right, and so reads down. */
int dbnet_locate(const struct image *picture, const struct model *detector, struct runner *runner,
                 const struct stop *stop, struct regions *out, struct error *e);
