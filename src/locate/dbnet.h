/* Finds text with a DBNet detector, such as PP-OCR's, at any slant. */
#pragma once

#include "base/stop.h"
#include "locate/runs.h"
#include "model/model.h"
#include "nn/exec/runner.h"

/* The picture is opaque. The runs are in its pixels and in no order, and include their margins;
 * only a slanted one may stick out. An upright run goes downwards. */
int dbnet_locate(const struct image *picture, const struct model *detector, struct runner *runner,
                 const struct stop *stop, struct runs *out, struct error *e);
