/* Which regions of a picture are read, as the layout asks: the area whole, or a detector's runs. */
#pragma once

#include "ocr/reading.h"

/* In any order. Only a lone one may have no text. Start from {0}. */
struct readings {
    struct reading *items;
    size_t count;
};

/* The reader has its request, runner and decoder. Free `out` and the scene even if it fails. */
int pipeline_read(struct reader *reader, const struct image *picture, struct readings *out,
                  struct error *e);
void readings_free(struct readings *readings);
