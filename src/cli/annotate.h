/* A picture with the boxes of what was read in it, for `read --draw`. */
#pragma once

#include "image/image.h"
#include "text/result.h"

/* Writes a PNG file. The picture stays as it is. */
int annotate_to_file(const struct image *picture, const struct ocr_result *result, const char *path,
                     struct error *e);
