/* What the shape of a graph says of a model that comes with no description. */
#pragma once

#include "model/shared.h"
#include "model/spec.h"

/* Changes the defaults of a PP-OCR recogniser, a detector or a CnOCR 2 recogniser to its family's.
 * Those of any other graph stay. */
void family_defaults(struct shared_network *shared, struct model_spec *spec);
