/* The runs of text in a survey of a picture. */
#pragma once

#include "base/stop.h"
#include "locate/regions.h"
#include "model/model.h"
#include "nn/exec/runner.h"

/* The picture is opaque. The regions are in its pixels and in no order, and hug the ink. */
int pyramid_locate(const struct image *picture, const struct model *detector, struct runner *runner,
                   const struct stop *stop, struct regions *out, struct error *e);
